"""Imported last by the parent of the command line's workers, which would otherwise wait idle for the client.

They inherit the default word tables and the scanner's kernels, loaded.
"""

import pyarrow as pa

from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings

scanner(TextSettings()).scan(pa.array(["Warming up isn't sooo bad :)"]))
