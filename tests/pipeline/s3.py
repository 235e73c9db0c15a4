"""A real S3 server, rclone's, whose buckets are folders that a test can look into."""

import os
import re
import shutil

import pytest

from tests.pipeline.processes import wait_until

KEY, SECRET = "dummy-key-4f9a", "dummy-secret-77c1"


def serve(start, folder, address, launcher, monkeypatch):
    """From now on, what `launcher` starts knows this server, and no other source of keys."""
    if not shutil.which("rclone"):
        pytest.skip("needs rclone 1.65 or later on PATH")
    command = ("serve", "s3", folder, "--addr", f"{address}:0", "--auth-key", f"{KEY},{SECRET}")
    server = start("rclone", *command, "--config", os.devnull, "--cache-dir", "rclone-cache")
    wait_until(lambda: address in server.log or server.popen.poll() is not None)
    if not (endpoint := re.search(rf"http://{re.escape(address)}:\d+", server.log)):
        pytest.skip(f"needs rclone 1.65 or later: {server.log.strip().splitlines()[-1]}")
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    launcher.environment |= {
        "AWS_ENDPOINT_URL": endpoint[0],
        "AWS_ENDPOINT_URL_S3": endpoint[0],
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        # rclone answers a request for part of a file with the checksum of all of it.
        "AWS_RESPONSE_CHECKSUM_VALIDATION": "when_required",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "FSSPEC_CONFIG_DIR": str(launcher.folder / "no-config"),
        "NO_PROXY": address,
        "no_proxy": address,
    }
