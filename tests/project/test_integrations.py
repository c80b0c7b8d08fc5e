"""The GitHub action's steps and the GitLab recipe's script, run here as their services would."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from hosting import Hosted

NAME = "$(touch ran) `touch ran` <img src=x> [a](b) @all ##[error]x"


@pytest.fixture
def hosted(repository, cli, monkeypatch, root):
    (repository.folder / "name").write_text(NAME)
    config = {"results": 'echo "name,time (ms)"; echo "$(cat name),$(cat cost)"'}
    made = Hosted(repository, cli, monkeypatch, config)
    made.check_out("topic")
    made.set(PATH=f"{cli.path.parent}:{root}/tests/doubles:{os.environ['PATH']}")
    return made


class Action:
    def __init__(self, folder, hosted):
        self.folder, self.hosted = folder, hosted
        self.state = hosted.origin.temporary.with_name("comments.json")
        self.state.write_text("[]")
        hosted.in_a_pull_request()
        hosted.set(GITHUB_ACTION_PATH=folder, GITHUB_REPOSITORY="owner/project")
        hosted.set(GH_STATE=self.state, RUNNER_TEMP=hosted.origin.temporary)

    @property
    def comments(self):
        return json.loads(self.state.read_text())

    def __call__(self, number="7", **inputs):
        """Gives the job's status and its log."""
        action = yaml.safe_load((self.folder / "action.yml").read_text())
        given = {name: each["default"] for name, each in action["inputs"].items()}
        values = {f"inputs.{k}": v for k, v in (given | {"token": "writes"} | inputs).items()}
        values["github.event.pull_request.number"] = number
        outputs, log = self.state.with_name("outputs"), ""
        for step in action["runs"]["steps"]:
            assert "${{" not in step["run"]
            own = {k: values[v.strip("${} ")] for k, v in step.get("env", {}).items()}
            outputs.write_text("")
            done = subprocess.run(
                [step["shell"], "-eo", "pipefail", "-c", step["run"]],
                env=os.environ | own | {"GITHUB_OUTPUT": str(outputs)},
                cwd=self.hosted.cli.folder,
                stdout=subprocess.PIPE,
                text=True,
            )
            log += done.stdout
            if done.returncode:
                break
            for name, value in re.findall(r"(\w+)=(.*)", outputs.read_text()):
                values[f"steps.{step['id']}.outputs.{name}"] = value
        return done.returncode, log


@pytest.fixture
def action(root, hosted):
    return Action(root / "integrations/github", hosted)


def test_one_comment_is_kept_up_to_date(action, cli):
    assert action()[0] == 1
    (own,) = action.comments
    assert "### Performance gate failed" in own["body"]
    quoted = [own | {"id": at, "user": {"login": "someone"}} for at in range(3)]
    action.state.write_text(json.dumps([*quoted, own | {"id": 3}]))
    (cli.folder / "cost").write_text("200")
    assert action()[0] == 0
    assert action.comments[:3] == quoted
    assert ["gate passed" in each["body"] for each in action.comments[3:]] == [True]
    action(name="another --> job")
    assert len(action.comments) == 5


def test_a_name_stays_text_in_the_comment_and_the_log(action, cli):
    _, log = action()
    (word,) = re.findall(r"^::stop-commands::(.*)", log, re.MULTILINE)
    assert log.index("::stop-commands::") < log.index(NAME) < log.index(f"\n::{word}::\n")
    assert r"\<img src=x\> \[a\](b) @&#8203;all" in action.comments[0]["body"]
    assert not (cli.folder / "ran").exists()


def test_the_status_stands_where_it_cannot_comment(action):
    status, log = action(token="reads")
    assert (status, "::warning::tare could not comment" in log) == (1, True)
    assert (action(number="")[0], action(comment="false")[0], action.comments) == (1, 1, [])


def test_an_error_is_in_the_comment_too(action):
    assert action(config="absent.json")[0] == 2
    assert "absent.json" in action.comments[0]["body"]


def test_a_long_summary_is_cut_to_fit(action, cli):
    rows = (
        "echo 'name,time (ms)'; for i in $(seq 100); do printf '%0900d,%s\\n' $i $(cat cost); done"
    )
    (cli.folder / "tare.json").write_text(json.dumps({"results": rows.replace("%09", "x%09")}))
    assert action()[0] == 1
    assert action.comments[0]["body"].endswith("|\n\nThe job summary has the rest.\n")


def test_actionlint_accepts_the_action_and_the_documented_workflow(root, conda, repository):
    (workflow,) = re.findall(r"```yaml\n(.*?)```", (root / "docs/measure/ci.md").read_text(), re.S)
    local = re.sub(r"\S+/integrations/github@\S+", "./integrations/github", workflow)
    shutil.copytree(root / "integrations", repository.folder / "integrations")
    path = repository.folder / ".github/workflows/benchmarks.yml"
    path.parent.mkdir(parents=True)

    def complaints(text):
        path.write_text(text)
        lint = [conda / "bin/actionlint"]
        return subprocess.run(lint, cwd=repository.folder, capture_output=True, text=True).stdout

    assert complaints(local) == ""
    assert 'input "absent" is not defined' in complaints(local + "        with: {absent: 1}\n")


def test_the_gitlab_recipe(root, hosted, cli):
    job = yaml.safe_load((root / "integrations/gitlab/tare.gitlab-ci.yml").read_text())["tare"]
    hosted.set(GITLAB_CI="true", CI_MERGE_REQUEST_DIFF_BASE_SHA=hosted.main[1])
    assert subprocess.run(" && ".join(job["script"]), shell=True, cwd=cli.folder).returncode == 1
    (case,) = ElementTree.parse(cli.folder / job["artifacts"]["reports"]["junit"]).iter("testcase")
    assert (case.get("classname"), case[0].tag) == (NAME, "failure")
    assert all((cli.folder / path).exists() for path in job["artifacts"]["paths"])
