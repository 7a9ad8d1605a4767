"""The HTTP service, on a real socket."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from uuid import uuid4

import pytest
import requests
from workbench import FIRST, drawing_set, serving

from inkgraph import Archive
from inkgraph.web.app import LARGEST_REQUEST


@pytest.fixture(scope="module")
def site(database, tmp_path_factory):
    with Archive(f"test-{uuid4().hex}") as archive:
        boxes = drawing_set(archive, tmp_path_factory.mktemp("set"))
        with serving(archive.name) as (url, _):
            yield SimpleNamespace(api=f"{url}/api", url=url, archive=archive, boxes=boxes)


@pytest.mark.parametrize("k", [20, None])
def test_eight_searches_at_once_all_answer_correctly(site, k):
    def found(spot):
        asked = {"examples": [{"document": "a.png", "box": site.boxes[spot]}], "k": k}
        return sum(
            hit["accepted"] for hit in requests.post(f"{site.api}/search", json=asked).json()["results"]
        )

    spots = [0, 2, 4, 1, 2, 3, 4, 2]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(found, spots)) == [{"pump": 5, "bed": 2, "desk": 1}[FIRST[s]] for s in spots]


@pytest.mark.parametrize(
    "headers",
    [{"Host": "plans.example"}, {"Origin": "http://plans.example"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_other_sites_are_refused(site, headers):
    assert requests.get(f"{site.api}/archive").ok
    assert requests.get(f"{site.api}/archive", headers=headers).status_code == 403


def test_another_address_needs_a_token_and_the_token_is_checked(site, cli):
    assert "INKGRAPH_TOKEN" in cli("serve", "--host", "0.0.0.0").stderr
    with serving(site.archive.name, token := uuid4().hex) as (url, _), requests.Session() as browser:
        assert browser.get(f"{url}/api/archive", params={"token": "é"}).status_code == 401
        assert requests.get(f"{url}/api/archive", headers={"Authorization": f"Bearer {token}"}).ok
        assert browser.get(url, params={"token": token}).url == f"{url}/"
        assert browser.get(f"{url}/api/archive").ok


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        ({"name": "plan.png", "data": "AAAA"}, "plan.png: "),
        ({"name": "plan.dwg", "data": "AAAA"}, "save it as DXF"),
        ({"document": __file__, "box": [0, 0, 50, 50]}, "no document in the archive"),
        ({"document": "a.png", "box": [0, 0, 30, 30]}, "blank"),
        ({"document": "a.png", "page": 2, "box": [0, 0, 30, 30]}, "no page 2"),
    ],
)
def test_bad_examples_are_explained(site, example, cause):
    answer = requests.post(f"{site.api}/search", json={"examples": [example]})
    assert answer.status_code == 400 and cause in answer.json()["detail"]


def test_uploads_are_limited_and_only_the_archives_pages_are_served(site):
    declared = {"Content-Length": str(LARGEST_REQUEST + 1), "Content-Type": "application/json"}
    assert requests.post(f"{site.api}/search", headers=declared, timeout=60).status_code == 413
    assert requests.get(f"{site.api}/pages/0/thumbnail").status_code == 404
    assert "/api/search" in requests.get(f"{site.url}/openapi.json").json()["paths"]


def test_cypher_only_reads_and_its_nodes_are_placed(site):
    def run(statement):
        return requests.post(f"{site.api}/cypher", json={"statement": statement})

    refused = run("CREATE (:Intruder)")
    assert refused.status_code == 400 and "only read" in refused.text and "--" not in refused.text
    answer = run("MATCH (:Page {archive: $archive})-->(a) MATCH p = (a)-[:LINE]->() RETURN p LIMIT 1").json()
    figure = answer["figures"][str(answer["pages"][0])]
    assert [line[:2] in figure["points"] for line in figure["lines"]] == [True]
    for kind, type in ("attributed", "LINE"), ("dual", "DUAL"), ("hierarchy", "SIMPLIFIES"):
        assert requests.get(f"{site.api}/pages/{answer['pages'][0]}/graphs/{kind}").json()[type]["lines"]


@pytest.mark.parametrize(("side", "rows", "complete"), [(10, 100, True), (100_000, 1000, False)])
def test_cypher_fetches_no_more_rows_than_it_shows(site, side, rows, complete):
    statement = f"UNWIND range(1, {side}) AS a UNWIND range(1, {side}) AS b RETURN a, b"
    answer = requests.post(f"{site.api}/cypher", json={"statement": statement}).json()
    assert (len(answer["rows"]), answer["complete"]) == (rows, complete)
