"""What a report holds, without a browser."""

import base64
import gzip
import json
import re


def data_of(page):
    """From the text of report.html."""
    blocks = re.findall('type="application/gzip">([^<]*)', page)
    data, passages = (json.loads(gzip.decompress(base64.b64decode(block))) for block in blocks)
    return data | {"passages": passages}


def quotations(data, claim):
    """As the column `examples` marks them."""
    passages = (data["passages"][str(number)]["parts"] for number in claim["passages"])
    return ["".join(f"[{part}]" if place % 2 else part for place, part in enumerate(parts)) for parts in passages]
