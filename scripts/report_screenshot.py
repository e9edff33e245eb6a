"""Takes docs/images/report.png from a project that `baremo demo` left. It needs Chromium.

python scripts/report_screenshot.py DEMO_FOLDER
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from baremo.app.workspace import Workspace
from baremo.config.project import load_project

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "report.png"
_WIDTH = 1120
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def main(folder: str) -> None:
    project = load_project(folder)
    in_english = replace(project, config=project.config.model_copy(update={"language": "en"}))
    with tempfile.TemporaryDirectory() as scratch:
        html = Path(scratch) / "report.html"
        Workspace(in_english).reports.report(html=html)
        with sync_playwright() as playwright:
            chromium = shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
            page = browser.new_page(viewport={"width": _WIDTH, "height": 800})
            page.goto(html.as_uri())
            height = page.evaluate("document.getElementById('trends').offsetTop") - 10
            top = {"x": 0, "y": 0, "width": _WIDTH, "height": height}
            page.screenshot(path=IMAGE, full_page=True, clip=top)


if __name__ == "__main__":
    main(sys.argv[1])
