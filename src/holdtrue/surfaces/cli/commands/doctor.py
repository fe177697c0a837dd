import click

from holdtrue.agents.doctor import Diagnosis, doctor
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@console.common
def command() -> None:
    """Try each agent's connection, and say how to mend what is wrong.

    It starts the server and fires the hooks as the agent would, and checks git, SQLite and the models.

    \b
    holdtrue doctor
    """
    with console.progress("Trying the connections") as progress:
        result = doctor(console.session(), progress=progress)
    console.report(result, render)


def render(result: Diagnosis) -> None:
    for check in result.checks:
        console.say(("ok      ", "green") if check.passed else ("problem ", "red"), f"{check.subject}: {check.detail}")
        if check.remedy:
            console.say(f"        {check.remedy}")
    console.say(f"{counted(len(result.problems), 'problem')}." if result.problems else "Nothing is wrong.")
