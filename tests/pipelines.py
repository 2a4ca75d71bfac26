"""The writing pipelines, in the order that the spiders give them, with no engine around them."""

from contextlib import suppress
from types import SimpleNamespace

from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from ontoforum.addon import COMPONENTS
from ontoforum.pipelines import PageStored, PseudonymPipeline

CLASSES = [it for it in map(load_object, build_component_list(COMPONENTS["ITEM_PIPELINES"])) if it != PseudonymPipeline]
SETTINGS, SIGNALS = Settings(), SignalManager(object())


def write(store, changes):
    crawler = SimpleNamespace(spider=SimpleNamespace(store=store), settings=SETTINGS, signals=SIGNALS)
    with suppress(PageStored):
        for pipeline in CLASSES:
            pipeline.from_crawler(crawler).process_item(changes)
