"""The commit and the branch that a run is made on."""

import os
import subprocess
from pathlib import Path

# A pull request's own branch comes before the one that it is merged into or built as.
_BRANCH_VARIABLES = (
    "GITHUB_HEAD_REF",
    "GITHUB_REF_NAME",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_COMMIT_REF_NAME",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",
    "BUILD_SOURCEBRANCH",
    "BITBUCKET_BRANCH",
    "CIRCLE_BRANCH",
    "BUILDKITE_BRANCH",
    "CHANGE_BRANCH",
    "BRANCH_NAME",
    "GIT_BRANCH",
)
_COMMIT_VARIABLES = (
    "GITHUB_SHA",
    "CI_COMMIT_SHA",
    "BUILD_SOURCEVERSION",
    "BITBUCKET_COMMIT",
    "CIRCLE_SHA1",
    "BUILDKITE_COMMIT",
    "GIT_COMMIT",
)


def checkout(root: Path) -> tuple[str | None, str | None]:
    """The commit and the branch, from the CI system where git cannot say."""
    commit, branch = _ask_git(root)
    if branch is None and (named := _first_set(_BRANCH_VARIABLES)):
        branch = named.removeprefix("refs/heads/").removeprefix("origin/")
    return commit or _first_set(_COMMIT_VARIABLES), branch


def _ask_git(root: Path) -> tuple[str | None, str | None]:
    try:
        said = subprocess.run(
            ["git", "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=True,
        )
        commit, reference = said.stdout.decode("utf-8", "replace").splitlines()
    except (OSError, ValueError, subprocess.SubprocessError):
        return None, None
    return commit, None if reference == "HEAD" else reference.removeprefix("refs/heads/")


def _first_set(variables: tuple[str, ...]) -> str | None:
    return next(filter(None, map(os.environ.get, variables)), None)
