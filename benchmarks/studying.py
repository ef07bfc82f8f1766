"""What `find` and `audit` make of a crawl before they see a label. Their benchmarks make it once for all draws."""

from webssl.crawl.crawl import CrawlInMemory
from webssl.explore.atlas import Atlas
from webssl.model.examples import gather_examples


def atlas_of(task, encoder):
    return Atlas(gather_examples(CrawlInMemory(task.pages), {}, "full", 0, encoder))
