import pytest

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.locations import open_location


@pytest.mark.parametrize(
    "location",
    [
        "memory://key:hush@bucket/run",
        "memory://key:hu/sh@bucket/run",
        "memory://hush@bucket/run",
        "memory://bucket/a.txt?X-Amz-Signature=hush",
        "memory://bucket/a.txt?version=2&access_token=hush",
    ],
)
def test_credentials_are_refused_and_not_repeated(location):
    with pytest.raises(InputError, match="must not hold credentials") as refusal:
        open_location(location)
    assert "hu" not in str(refusal.value)


@pytest.mark.parametrize("location", ["memory://bucket/me@work/run", "memory://host:80/a@b", "/data/a:b@c?key=1"])
def test_other_locations_are_not_taken_for_them(location):
    assert open_location(location)[1].endswith(location[-3:])
