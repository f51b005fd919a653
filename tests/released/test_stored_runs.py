"""Every run that the release stored still gives the release's answers."""

import pytest

import tichu_sim as ts
from released.asking import ask
from released.comparing import assert_as_released
from released.project import recorded
from released.stored_runs import RUNS

QUESTIONS = [(name, question) for name in RUNS for question in recorded(name)]


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_the_answer_is_the_releases(project, request, name, question):
    if question != "report":
        request.getfixturevalue("blank_pictures")
    assert_as_released(f"{name}/{question}", recorded(name)[question], ask(name, question))


def test_an_unfinished_training_goes_on_and_finishes(project):
    [first_round] = recorded("train-unfinished")["load"]["summary"]["rounds"]
    training = ts.resume("runs/train-unfinished", workers=0, progress=False)
    assert training.summary["complete"]
    assert [one["number"] for one in training.summary["rounds"]] == [0, 1]
    assert_as_released("train-unfinished/round 0", first_round, training.summary["rounds"][0])
    played = ts.tournament(strategies=[training.file, "greedy"], deals=2, workers=0)
    assert played.summary["deals"] == 2


@pytest.mark.parametrize("file", ["steady.py", "helper.py"])
def test_a_run_does_not_go_on_with_an_edited_bot(project, file):
    with (project / "bots" / file).open("a") as code:
        code.write("\nEDITED = True\n")
    with pytest.raises(ts.InputError, match=file):
        ts.resume("runs/tournament-unfinished", workers=0)
