import gzip
from datetime import date, timedelta

import pytest

from dcse_dist.corpus.dates import iso_date
from dcse_dist.errors import InputError
from tests.corpus.samples import read, tarred

RIGHT = """Thu Mar 14 20:05:09 +0000 2019|Thu Mar 14 20:05:09 PDT 2019|Thu, 14 Mar 2019 23:00:00 -0800|March 14th, 2019
8:19 PM - 14 Mar 2019|March 14, 2019 Thursday, Final Edition|Published 14 March 2019|14-Mar-19|14th of March 2019
2019-03-14T18:00:00.000Z|2019/3/14|20190314|201903141200|20190314120000|14.03.2019|3/14/19 10:00|43538|1552593909
1552593909000|2019 Mar 14|14-MAR-2019|Mar. 14, 2019|14Mar2019|Thu Mar 14 2019 20:05:09 GMT+0100 (CET)"""
NULL = """2019|March 2019|Mar 14|Thu Mar 14 20:05:09|Thursday March 2019|1-3 March 2019|Vol. 3, March 2019|30 Feb 2019
2019-14-03|2019-03|20:05|maybe 3 2019|n/a|1 2 2019|01/02/2019|March 1990s|March 14, 2019 or March 15, 2019"""


@pytest.mark.parametrize("text", RIGHT.replace("\n", "|").split("|"))
def test_a_full_date_is_right(text):
    assert iso_date(text) == "2019-03-14"


@pytest.mark.parametrize("text", NULL.replace("\n", "|").split("|"))
def test_anything_else_is_null(text):
    assert iso_date(text) is None


@pytest.mark.parametrize("form", ["%d %b %y", "%d.%m.%y"])
def test_a_year_of_two_digits_is_never_in_the_future(form):
    past, future = date.today() - timedelta(2), date(date.today().year + 1, 1, 15)
    assert iso_date(past.strftime(form)) == past.isoformat()
    assert iso_date(future.strftime(form)) == future.replace(future.year - 100).isoformat()
    assert iso_date("1 Jan 1850") == "1850-01-01"


def test_rows_wait_in_order_for_a_date_that_tells_even_in_an_archive(tmp_path):
    table = "date,text\n,A.\n01/02/1997,B.\n,C, bad.\n25/03/1997,D.\n03/04/1997,E."
    items = read(tmp_path, tarred({"a.csv": table}), "a.tar")
    assert [getattr(item, "date", "bad") for item in items] == [None, "1997-02-01", "bad", "1997-03-25", "1997-04-03"]


def test_a_truncated_file_does_not_lose_the_rows_that_wait(tmp_path):
    with pytest.raises(InputError, match="01/02/1997"):
        read(tmp_path, gzip.compress(b"date,text\n01/02/1997,A.\n")[:-4], "a.csv")
