import pytest

from baremo.app.workspace import Workspace
from support.loopback import Reply


@pytest.mark.parametrize(("failures", "requests"), [(0, 1), (1, 2), (9, 3)])
def test_a_webhook_is_tried_three_times_at_most(make_project, serve, failures, requests):
    hook = serve(lambda request: Reply("", 503 if len(hook.requests) <= failures else 200))

    Workspace(make_project(f'[notify]\nwebhook = "{hook.url}"')).notifications.post("a < b")

    assert len(hook.requests) == requests
    assert hook.requests[-1].json["text"].endswith("a &lt; b")
    assert hook.requests[-1].headers["Content-Type"] == "application/json"
