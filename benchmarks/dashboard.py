"""How long each of a store's views takes to open in a browser.

python benchmarks/dashboard.py [--storage FILE] [--chromium PATH]

The time runs from asking for the page, in a new tab with an empty cache, until its first chart has points.
"""

import argparse
import json
import shutil
import threading
import time

from playwright.sync_api import sync_playwright

from dsmopt.api.runs import dashboard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--storage")
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    options = parser.parse_args()
    with dashboard(storage=options.storage, port=0, wait=0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=options.chromium, args=["--disable-background-networking"])
        listing = browser.new_page().goto(server.address.replace("/dashboard/", "/api/studies")).text()
        for study in json.loads(listing)["study_summaries"]:
            tab, start = browser.new_page(), time.perf_counter()
            tab.goto(server.address.replace("/dashboard/", f"/dashboard/studies/{study['study_id']}"))
            tab.wait_for_selector(".scatterlayer .point", state="attached", timeout=120_000)
            print(f"{time.perf_counter() - start:5.1f} s  {study['study_name']}", flush=True)
            tab.close()
        server.stop()


if __name__ == "__main__":
    main()
