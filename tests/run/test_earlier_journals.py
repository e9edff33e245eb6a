from pathlib import Path

from baremo.app.runs.identity import identify
from baremo.app.runs.plan import plan_run
from baremo.app.workspace import Workspace

KEY = Path(__file__).parents[1] / "store/format_1/store/key"


def test_a_run_that_an_earlier_release_left_unfinished_keeps_its_hashes(make_project):
    """A new field of a case or of the fingerprints goes in `_LATER_FIELDS`, or this fails."""
    sheet = "input,answer,contains,reference_context_ids\nq,a,a,\nr,a,a,b.md\n"
    files = {"cases/a.csv": sheet, ".baremo/key": KEY.read_bytes()}
    identity = identify(plan_run(Workspace(make_project('[target]\nkind = "recorded"', files))))
    assert [identity.target, identity.set, identity.privacy, identity.judge] == [
        *("9c61aa3ba84eb9a201f3bf0d", "72a588d01c819585bf416189"),
        *("4f53cbd0acdaf488e6c3a12d", "439083f38956ba51"),
    ]
