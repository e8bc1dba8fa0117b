# Turn URLs in the config into the paths of their downloaded and unpacked copies.

import hashlib
import os
import re
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml

CATALOGUE = yaml.load(
    Path(workflow.source_path("../../../resources/catalogue.yaml")).read_bytes(), yaml.CSafeLoader
)
URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
URL_OPTIONS = {"sha256": "[0-9a-fA-F]{64}", "md5": "[0-9a-fA-F]{32}", "name": r"[^/\\]+", "path": ".+"}
URL_OPTIONS["by_hand"] = "yes"
ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz|tar\.bz2|tar\.xz)$", re.IGNORECASE)
OWN_COPY = re.compile(r"resources/(downloads|unpacked)/")
# Filled by local_path as the DAG is built, which is why the two rules that read them are local.
DOWNLOADS, UNPACKED = {}, {}


def short_hash(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def split_url(source):
    """The address, and the options after its `#`. The file's name is always among them."""
    url, _, fragment = source.partition("#")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise config_error(
            [source], "only http:// and https:// addresses can be downloaded. Give one, or a path."
        )
    options = dict(parse_qsl(fragment.replace("+", "%2B"), keep_blank_values=True))
    for key, value in options.items():
        if key not in URL_OPTIONS or not re.fullmatch(URL_OPTIONS[key], value):
            raise config_error(
                [source],
                f"'{key}={value}' is not understood. After '#' give any of "
                "sha256=<64 hex digits>, md5=<32 hex digits>, name=<file name>, path=<folder>, by_hand=yes, joined by '&'.",
            )
    named = dict(parse_qsl(parts.query)).get("file") or unquote(parts.path)  # GEO names the file in the query
    return url, {"name": Path(named).name or "download"} | options


def refuse_missing(path, dataset):
    """Snakemake would pass over a missing input, and keep the results of the file that was named before."""
    has_results = os.path.exists(f"results/{dataset}/spatial.h5ad")
    if has_results and not os.path.exists(os.path.expanduser(path)):
        if not any(step.is_producer(path) for step in workflow.rules):
            raise config_error(["datasets", dataset], f"there is no file '{path}'. Correct the path.")


def local_path(source, dataset):
    """The downloaded copy of a URL, or its unpacked folder if it is an archive. A path stays as it is."""
    if isinstance(source, str) and OWN_COPY.match(source):
        return str(Path(source).absolute())  # named by its path, an earlier download is a file like any other
    if not isinstance(source, str):
        return source
    if not URL.match(source):
        refuse_missing(source, dataset)
        return source
    url, options = split_url(source)
    inner_path = options.pop("path", "").strip("/")
    key = short_hash(repr((url, sorted(options.items()))))
    name = re.sub(r"^\.|[^\w.+-]", "_", options["name"])
    name = re.sub(r"(\.h5|\.h5ad)\.gz$", r"\1", name)  # HDF5 cannot be read while compressed
    download = DOWNLOADS.setdefault(key, {"source": {"url": url, **options}, "mirror": None})
    download["mirror"] = download["mirror"] or setting(dataset, "mirror")
    file = f"resources/downloads/{key}/{name}"
    if not ARCHIVE.search(name):
        if inner_path:
            raise config_error(
                [source], "'path' is for archives. Remove it, or add name=<file>.zip if this is one."
            )
        return file
    part = short_hash(f"{key}/{inner_path}")
    UNPACKED[part] = {"archive": file, "inner_path": inner_path}
    return f"resources/unpacked/{part}/{ARCHIVE.sub('', name) or 'archive'}"
