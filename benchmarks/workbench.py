"""Time the workbench in Chromium, from releasing a box to the first hits on screen.

    python benchmarks/workbench.py ARCHIVE EXAMPLE... [--boxes N]

The examples only serve to find boxes worth dragging. Needs Playwright, and Chromium on the PATH.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from playwright.sync_api import Page, sync_playwright

from inkgraph import Archive, Hit

CORNERS = """async ([place, box]) => {
  const { stage } = await import("./js/stage.js");
  await stage.show(place, box);
  await new Promise((resolve) => setTimeout(resolve, 700));
  const { left, top } = document.getElementById("viewer").getBoundingClientRect();
  const corners = [box.slice(0, 2), box.slice(2)].map((corner) => stage.viewer.projection()(...corner));
  return corners.map(([x, y]) => [left + x, top + y]);
}"""
# The clock stops at the first frame in which the first row of hits has its pictures.
STOPWATCH = """() => {
  window.elapsed = new Promise((resolve) => addEventListener("pointerup", ({ timeStamp }) => {
    const look = () => {
      const row = [...document.querySelectorAll(".card > img")].slice(0, 4);
      const shown = row.length && row.every((image) => image.naturalWidth);
      if (shown || document.querySelector(".nothing")) resolve(performance.now() - timeStamp);
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""


def time_box(page: Page, hit: Hit) -> tuple[float, float]:
    """Milliseconds until the first hits, and until the whole count."""
    start, end = page.evaluate(CORNERS, [{"document": hit.document, "page": hit.page}, hit.box])
    page.evaluate(STOPWATCH)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    released = time.perf_counter()
    page.mouse.up()
    first = page.evaluate("window.elapsed")
    page.wait_for_selector(".total:not(.busy)", timeout=600_000)
    return first, 1000 * (time.perf_counter() - released)


def agree_when_simultaneous(url: str, hits: list[Hit]) -> bool:
    def search(hit: Hit) -> object:
        box = {"document": hit.document, "page": hit.page, "box": hit.box}
        return requests.post(f"{url}api/search", json={"examples": [box]}).json()["results"]

    with ThreadPoolExecutor(len(hits)) as threads:
        return list(threads.map(search, hits)) == list(map(search, hits))


def measure(url: str, hits: list[Hit]) -> dict[str, object]:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.wait_for_selector(".sheet")
        first, whole = zip(*(time_box(page, hit) for hit in hits), strict=True)
    return {
        "first_hits_ms": {"median": round(statistics.median(first)), "worst": round(max(first))},
        "whole_count_ms": {"median": round(statistics.median(whole)), "worst": round(max(whole))},
        "eight_at_once_agree": agree_when_simultaneous(url, (hits * 8)[:8]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("examples", nargs="+")
    parser.add_argument("--boxes", type=int, default=10)
    options = parser.parse_args()
    with Archive(options.archive) as archive:
        sheets = sum(len(document.page_ids) for document in archive.documents())
        hits = list(archive.query(options.examples[: options.boxes], k=1).hits)
    command = [sys.executable, "-m", "inkgraph", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        [*command, "--archive", options.archive], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            figures = measure(server.stderr.readline().split()[-1], hits)
        finally:
            server.terminate()
    print(json.dumps({"sheets": sheets, "boxes": len(hits), **figures, "load": os.getloadavg()[0]}))


if __name__ == "__main__":
    main()
