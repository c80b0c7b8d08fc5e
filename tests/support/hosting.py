"""A repository as a CI service checks it out. Its one benchmark takes `cost` nanoseconds."""

import json

RESULTS = "echo BenchmarkA 1 $(cat cost) ns/op"


class Hosted:
    """main has the costs 100, 200 and 300. `topic` left it at 200, and has 210 and 220."""

    def __init__(self, repository, cli, monkeypatch, config=None):
        self.origin, self.cli, self.monkeypatch = repository, cli, monkeypatch
        (repository.folder / "tare.json").write_text(json.dumps(config or {"results": RESULTS}))
        self.main = repository.commit_costs([100, 200, 300])
        repository.git("checkout", "-b", "topic", "main~")
        self.topic = repository.commit_costs([210, 220])
        repository.git("checkout", "-b", "merged", "main")
        repository.git("merge", "-X", "theirs", "-m", "A trial merge", "topic")
        repository.git("checkout", "main")

    def check_out(self, branch):
        """One commit, with a detached head."""
        folder = self.origin.temporary.with_name("runner")
        clone = type(self.origin)(folder, self.origin.temporary)
        clone.git("remote", "add", "origin", f"file://{self.origin.folder}")
        clone.git("fetch", "--depth=1", "origin", branch)
        clone.git("checkout", "--detach", "FETCH_HEAD")
        self.cli.folder = folder

    def set(self, **variables):
        for name, value in variables.items():
            self.monkeypatch.setenv(name, str(value))

    def on_github(self, event, **variables):
        path = self.origin.temporary.with_name("event.json")
        path.write_text(json.dumps({"repository": {"default_branch": "main"}} | event))
        self.summary = path.with_name("summary")
        self.set(GITHUB_ACTIONS="true", GITHUB_EVENT_PATH=path, GITHUB_STEP_SUMMARY=self.summary)
        self.set(**{"GITHUB_BASE_REF": "", "GITHUB_REF_NAME": "1/merge"} | variables)

    def in_a_pull_request(self):
        request = {"number": 7, "head": {"sha": self.topic[-1]}, "base": {"sha": self.main[0]}}
        self.on_github({"pull_request": request}, GITHUB_BASE_REF="main")
