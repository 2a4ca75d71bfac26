"""The triggers that keep the concept index in step with `posts.concepts`."""

from sqlalchemy import Connection

# Two nodes that meet a new concept at once may each add it. That does no harm, since a concept is looked up by its
# IRI, whereas a unique key would make them wait for each other, and now and then deadlock.
# JSON that holds a NUL cannot be taken apart, so it gets the escape that text has.
_DEFINITIONS = r"""
CREATE INDEX concepts_by_iri ON concepts USING spgist (iri);
CREATE INDEX mentions_by_post ON mentions (post);

CREATE FUNCTION index_mentions() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    held record;
    known bigint;
    escaped json;
BEGIN
    IF TG_OP <> 'INSERT' THEN
        DELETE FROM mentions WHERE post = old.number;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        escaped := replace(replace(new.concepts::text, '\u0001', '\u0001\u0002'), '\u0000', '\u0001\u0001');
        FOR held IN SELECT DISTINCT iri, label FROM json_to_recordset(escaped) AS _ (iri text, label text) LOOP
            SELECT number INTO known FROM concepts WHERE iri = held.iri AND label = held.label LIMIT 1;
            IF NOT FOUND THEN
                INSERT INTO concepts (iri, label) VALUES (held.iri, held.label) RETURNING number INTO known;
            END IF;
            INSERT INTO mentions (concept, post) VALUES (known, new.number);
        END LOOP;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER mentions_insert AFTER INSERT ON posts FOR EACH ROW
    WHEN (new.concepts::text <> '[]') EXECUTE FUNCTION index_mentions();
CREATE TRIGGER mentions_update AFTER UPDATE OF concepts ON posts FOR EACH ROW
    WHEN (new.concepts::text <> old.concepts::text) EXECUTE FUNCTION index_mentions();
CREATE TRIGGER mentions_delete AFTER DELETE ON posts FOR EACH ROW
    WHEN (old.concepts::text <> '[]') EXECUTE FUNCTION index_mentions()"""


def create(connection: Connection) -> None:
    connection.exec_driver_sql(_DEFINITIONS)
