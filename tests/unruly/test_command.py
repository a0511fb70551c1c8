"""`make eval`. The scripted model, served on loopback, stands where the user's own would."""

import re
from contextlib import closing

import pytest
from click.testing import CliRunner

from evaluation.command import main, users_model
from evaluation.jobs import JOBS
from evaluation.plans import PLANS
from session_messaging.testing import Model
from session_messaging.testing.model_server import ModelServer
from session_messaging.testing.unruly import Unruly
from tests.test_docs import PAGES


@pytest.fixture
def served(start_dsh, monkeypatch, tmp_path):
    """The model that the user's environment points to. `start_dsh` marks a test as one that runs DSH."""
    model = Model()
    model.script = Unruly(1, PLANS, habits=())
    with closing(ModelServer(model)) as server:
        monkeypatch.setenv("DEEPSEEK_BASE_URL", server.url)
        monkeypatch.setenv("DEEPSEEK_API_KEY", "the-users-key")
        monkeypatch.setenv("DSH_HOME", str(tmp_path / "users-home"))
        yield model


def evaluate(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def table(output):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"(?m)^\| .*", output)]
    return {name: cells for name, *cells in rows[1:]}


def test_it_runs_the_users_model_in_a_scratch_home_and_counts_every_request(served, tmp_path):
    result = evaluate("ask", "open", "--model", "deepseek-v4-pro")

    rows = table(result.output)
    assert result.exit_code == 0, result.output
    assert "The model is deepseek-v4-pro." in result.output
    assert {step.request["model"] for step in served.steps} == {"deepseek-v4-pro"}
    requests = int(rows["ask"][0]) + int(rows["open"][0])
    assert requests == len(served.steps) - 1
    # The server reports one token in and one out for each request.
    assert rows["All jobs"] == [str(requests), str(requests), "0", str(requests), "2 of 2"]
    assert rows["Their set-up"] == ["1", "1", "0", "1", ""]
    assert "the-users-key" not in result.output
    assert not (tmp_path / "users-home").exists()


def test_a_job_stops_at_its_cap_and_the_command_fails(served):
    result = evaluate("ask", "--requests", "3")

    assert result.exit_code == 1
    assert table(result.output)["ask"] == ["2", "2", "0", "2", "no: stopped at 3 requests"]
    assert len(served.steps) == 3


def test_the_scripted_model_is_called_scripted_and_the_users_is_left_alone(served):
    result = evaluate("tell", "--scripted", "--seed", "4")

    assert result.exit_code == 0, result.output
    assert result.output.startswith("The model is scripted, with seed 4.")
    assert served.steps == []


@pytest.mark.parametrize("key", [None, "", " "])
def test_without_a_key_it_refuses(key):
    result = CliRunner().invoke(main, env={"DEEPSEEK_API_KEY": key, "DEEPSEEK_BASE_URL": "http://127.0.0.1:0"})

    assert result.exit_code == 1
    assert "DEEPSEEK_API_KEY is not set" in result.output


def test_without_a_base_url_the_choice_is_left_to_dsh():
    assert users_model({"DEEPSEEK_API_KEY": "k"}) == {"DEEPSEEK_API_KEY": "k", "DEEPSEEK_BASE_URL": None}


def test_dsh_gets_the_key_and_no_variable_that_is_unset(start_dsh, monkeypatch):
    monkeypatch.setenv("EXAMPLE", "set")
    rig = start_dsh(env={"DEEPSEEK_API_KEY": "k", "EXAMPLE": None})

    assert rig.js("return [process.env.DEEPSEEK_API_KEY, 'EXAMPLE' in process.env]") == ["k", False]


def test_every_job_and_option_is_documented():
    options = [parameter.opts[0] for parameter in main.params if parameter.opts[0].startswith("--")]

    assert [name for name in (*JOBS, *options) if f"`{name}" not in PAGES["evaluation.md"]] == []
