import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from ontoforum.store import corrections
from ontoforum.store.content.post_records import FIELDS
from ontoforum.store.database import Store
from ontoforum.store.forget import plan
from ontoforum.store.schema import matches
from ontoforum.store.watches import watch_deliveries
from ontoforum.watching.webhooks import Sent, send_due
from tests.watching.receiver import receiving
from tests.watching.storing import matched, post, watch


def sent_ids(hook):
    return [match["post"]["id"] for match in hook.accepted]


def test_a_match_is_sent_once_with_its_id_and_its_post(store, hook):
    watch(store, {"one": "fever", "two": "fev*"}, webhook=hook.url)
    watch(store, {"silent": "fever"})
    post(store, "Fever 发烧")
    assert send_due(store) == Sent(delivered=2)
    post(store, "Fever 发烧, edited")
    assert send_due(store) == Sent()
    one, two = hook.attempts
    assert (one["watch"], one["query"], tuple(one["post"]), one["post"]["text"]) == (
        "one",
        "fever",
        FIELDS,
        "Fever 发烧",
    )
    assert hook.headers[0]["Idempotency-Key"] == one["id"] != two["id"]


def test_waits_double_and_outlast_the_process(store, hook):
    watch(store, {"w": "fever"}, webhook=hook.url)
    post(store, "fever")
    for asked, wait in ((0, 30), (0, 60), (0, 120), (5000, 5000), (10**12, 6 * 3600)):
        hook.answer = lambda _, asked=asked: (503, {"Retry-After": asked})
        before = datetime.now(UTC)
        with Store(store.folder) as reopened:
            assert list(send_due(reopened).problems.values()) == ["HTTP 503"]
            assert send_due(reopened) == Sent(waiting=1)
        with store.writing() as connection:
            due = datetime.fromisoformat(connection.scalar(select(matches.c.due_at)))
            watch_deliveries.hasten(connection)
        assert before <= due - timedelta(seconds=wait) <= datetime.now(UTC)
    hook.answer = lambda _: (200, {})
    assert send_due(store) == Sent(delivered=1)
    assert [match["id"] for match in hook.attempts] == [hook.accepted[0]["id"]] * 6


@pytest.mark.parametrize("status", [500, 302])
def test_a_webhook_that_fails_is_left_alone_and_holds_up_no_other(store, hook, status):
    with receiving() as broken:
        broken.answer = lambda _: (status, {"Location": hook.url})
        watch(store, {"broken": "fever"}, webhook=broken.url)
        watch(store, {"sound": "fever"}, webhook=hook.url)
        post(store, *(f"fever {number}" for number in range(12)))
        sent = send_due(store)
    assert (sent.delivered, sent.waiting, len(broken.attempts), len(hook.attempts)) == (12, 12, 1, 12)


def test_a_connection_that_breaks_is_reported_without_the_address(store, hook):
    hook.answer, hook.handle_error = None, lambda *_: None
    watch(store, {"w": "fever"}, webhook=hook.url.replace("//", "//me:password@"))
    post(store, "fever")
    assert send_due(store) == Sent(0, 1, {f"127.0.0.1:{hook.server_port}": "no connection"})
    assert hook.headers[0]["Authorization"] == "Basic bWU6cGFzc3dvcmQ="


def test_a_refused_match_does_not_hold_up_the_next(store, hook):
    hook.answer = lambda match: (413 if match["post"]["id"] == "t1" else 200, {})
    watch(store, {"w": "fever"}, webhook=hook.url)
    post(store, "fever", "more fever")
    assert send_due(store).waiting == 1
    assert sent_ids(hook) == ["t2"]


def test_what_a_dead_sender_took_is_sent_when_its_lease_ends(store, hook):
    watch(store, {"w": "fever"}, webhook=hook.url)
    post(store, "fever", "more fever")
    with store.writing() as connection:
        first, second = watch_deliveries.next_due(connection, 2, [])
        watch_deliveries.lease(connection, [first], timedelta(hours=1))
        watch_deliveries.lease(connection, [second], timedelta(0))
    send_due(store)
    assert sent_ids(hook) == ["t2"]


def test_senders_side_by_side_send_each_match_once(store, hook):
    watch(store, {"w": "fever"}, webhook=hook.url)
    post(store, *(f"fever {number}" for number in range(60)))

    def send(_):
        with Store(store.folder) as own:
            return send_due(own).delivered

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(send, range(3))) == 60
    assert len(set(sent_ids(hook))) == len(hook.attempts) == 60


def test_a_match_in_what_turns_out_to_be_a_signature_is_never_sent(store, hook):
    watch(store, {"w": "fever"}, webhook=hook.url)
    post(store, "Hello\nSaturday Night Fever fan", "A fever\nSaturday Night Fever fan")
    assert send_due(store) == Sent(waiting=2)
    with store.writing() as connection:
        corrections.reread(connection, "f", lambda row: {"text": row.text.partition("\n")[0]}, authors=["Ann"])
        watch_deliveries.settle(connection, ["f"])
    assert send_due(store) == Sent(delivered=1)
    assert [match["post"]["text"] for match in hook.attempts] == ["A fever"]
    assert matched(store) == {("w", "t2")}


def test_a_match_in_a_signature_is_withdrawn_without_a_webhook_too(store):
    watch(store, {"w": "fever"})
    post(store, "Hello\nSaturday Night Fever fan", "A fever\nSaturday Night Fever fan")
    with store.writing() as connection:
        corrections.reread(connection, "f", lambda row: {"text": row.text.partition("\n")[0]}, authors=["Ann"])
    assert matched(store) == {("w", "t2")}


def test_a_forgotten_post_is_not_sent_and_a_pseudonymous_one_has_no_name(store, hook):
    watch(store, {"w": "fever"}, webhook=hook.url, pseudonymize=True)
    post(store, "fever", "fever too, @Bartholomew. Yours, Annabel", author="Annabel")
    with store.reading() as connection:
        erasure = plan.of_post(connection, "t1")
    plan.carry_out(store, erasure)
    send_due(store)
    assert sent_ids(hook) == ["t2"]
    assert "Annabel" not in json.dumps(hook.attempts)
    assert "Bartholomew" not in json.dumps(hook.attempts)
