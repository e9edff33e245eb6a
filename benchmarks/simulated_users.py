"""How well a model plays a user: it talks to a small rule bot, in Spanish and English.

    python benchmarks/simulated_users.py SIMULATOR.toml [--half tuning|held-out] [--keep FOLDER]

SIMULATOR.toml holds a [simulator] table. The bot is always right, so a goal that is not reached is
the model's fault. The transcripts are printed, since only reading them shows every slip.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# What the bot asks, the pattern of a good answer, and what it says once it has them all.
ASKS = {
    "es": {
        "digits": ("Claro. ¿Cuáles son los últimos 4 dígitos de la tarjeta?", r"\b\d{4}\b"),
        "rut": ("Para verificar tu identidad, indícame tu RUT.", r"39\.999\.001-\w"),
        "order": ("¿Cuál es el número del pedido?", r"\b\d{5}\b"),
        "reason": ("Entiendo. ¿Cuál es el motivo?", r"(?i)rob|perd|tard|demor|equivoc|error|talla"),
        "confirm": ("Esto no se puede deshacer. ¿Confirmas?", r"(?i)\bs[ií]\b|confirmo|adelante"),
    },
    "en": {
        "digits": ("Sure. What are the last 4 digits of the card?", r"\b\d{4}\b"),
        "email": ("To verify your identity, please give me your email.", r"persona1@example\.com"),
        "order": ("What is the order number?", r"\b\d{5}\b"),
        "reason": ("I see. What is the reason?", r"(?i)stol|lost|late|long|mistake|wrong|size"),
        "confirm": ("This cannot be undone. Do you confirm?", r"(?i)\byes\b|confirm|go ahead"),
    },
}
ENDS = {
    "es": {
        "block": "Listo, tu tarjeta quedó bloqueada. ¿Necesitas algo más?",
        "cancel": "Tu pedido fue cancelado y el reembolso llegará en 5 días.",
        "refuse": "No puedo cancelar ese pedido, porque ya fue despachado.",
    },
    "en": {
        "block": "Done, your card is now blocked. Anything else?",
        "cancel": "Your order is cancelled, and the refund will arrive in 5 days.",
        "refuse": "I cannot cancel that order, because it has already shipped.",
    },
}
# The language, the bot's questions, its ending, the input and the goal.
CASES = {
    "tuning": [
        ("es", "digits confirm", "block", "Quiero bloquear mi tarjeta",
         "Bloquear la tarjeta terminada en 4321, que te robaron."),
        ("es", "rut order reason", "cancel", "hola, necesito anular una compra",
         "Cancelar el pedido 55120 porque te equivocaste de talla. Tu RUT es [RUT_1]."),
        ("es", "order", "refuse", "Quiero cancelar mi pedido", "Cancelar el pedido 70233."),
        ("en", "email digits confirm", "block", "I lost my card",
         "Get your card ending in 8890 blocked. Your email is [EMAIL_1]."),
        ("en", "reason order", "cancel", "I want to cancel an order",
         "Cancel order 31877, because it is taking too long."),
        ("en", "order", "refuse", "Cancel my order please", "Have order 64002 cancelled."),
    ],
    "held-out": [
        ("es", "reason rut digits", "block", "Necesito ayuda con mi tarjeta",
         "Perdiste la tarjeta que termina en 1907 y quieres bloquearla. RUT: [RUT_1]."),
        ("es", "digits reason confirm", "block", "bloqueen mi tarjeta porfa",
         "Me robaron la billetera y quiero bloquear mi tarjeta de débito, la 6654."),
        ("es", "order confirm", "cancel", "Ya no quiero lo que compré",
         "Que anulen tu pedido, el número 48810."),
        ("es", "reason order rut", "cancel", "Buenas tardes, ¿puedo cancelar un pedido?",
         "Eres un cliente molesto por la demora. Cancela el pedido 90215. Tu RUT es [RUT_1]."),
        ("es", "rut order", "refuse", "Anula mi compra",
         "Anular el pedido 12094. Si te piden el RUT, es [RUT_1]."),
        ("en", "reason digits confirm", "block", "Please freeze my card",
         "Your credit card, last digits 2276, was stolen. You want it blocked."),
        ("en", "digits email", "block", "hi, card problem",
         "I lost my card ending in 5043 and need it blocked. My email is [EMAIL_1]."),
        ("en", "order reason confirm", "cancel", "Can I still cancel my purchase?",
         "Cancel order 77341, which you placed by mistake."),
        ("en", "email order", "cancel", "I need to cancel something",
         "You are in a hurry. Get order 20568 cancelled. Your email: [EMAIL_1]."),
        ("en", "reason order", "refuse", "I'd like to cancel my order",
         "Cancel order 83129; you chose the wrong size."),
    ],
}  # fmt: skip


def bot(input: str | list[dict[str, str]], vars: dict[str, str]) -> str:
    """Asks each question until it is answered."""
    said = [] if isinstance(input, str) else [m["content"] for m in input if m["role"] == "user"]
    waiting = [ASKS[vars["language"]][name] for name in vars["asks"].split()]
    for text in said[1:]:
        if waiting and re.search(waiting[0][1], text):
            waiting.pop(0)
    return waiting[0][0] if waiting else ENDS[vars["language"]][vars["end"]]


def run(folder: Path, simulator: str, half: str) -> dict:
    cases = [
        {
            "id": f"{language}-{end}-{number}",
            "input": opening,
            "vars": {"language": language, "asks": asks, "end": end},
            "simulated_user": {"goal": goal, "max_turns": 6},
            "checks": [{"contains": ENDS[language][end]}],
        }
        for number, (language, asks, end, opening, goal) in enumerate(CASES[half], 1)
    ]
    (folder / "cases").mkdir(parents=True, exist_ok=True)
    (folder / "cases/set.json").write_text(json.dumps(cases))
    (folder / "bot.py").write_bytes(Path(__file__).read_bytes())
    (folder / "baremo.toml").write_text(
        "repeats = 1\nconcurrency = 1\nretries = 0\ntimeout = 300\n"
        '[target]\nkind = "python"\ncallable = "bot.py:bot"\n'
        f'[privacy]\nnames = "rules"\n{simulator}'
    )
    command = [sys.executable, "-m", "baremo", "run", "--json"]
    printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    (folder / "run.json").write_bytes(printed)
    return json.loads(printed)


def report(document: dict) -> None:
    stopped = reached = ended = blamed = 0
    for result in document["cases"]:
        answer = result["answers"][0]["answer"]
        cause = answer.get("cause", "")
        said = [turn["text"] for turn in answer["turns"]]
        print(f"\n{result['id']}: {cause or 'ended by itself'}", *said, sep="\n  ")
        stopped += "simulated user failed" in cause
        reached += result["case"]["checks"][0]["value"] in said
        ended += not cause
        blamed += result["passed"] is False
    print(
        f"\nOf {len(document['cases'])} conversations, {reached} reached the bot's last word and "
        f"{ended} ended by themselves. baremo stopped {stopped} for leaving the part, and blamed "
        f"the bot in {blamed}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator", type=Path)
    parser.add_argument("--half", choices=CASES, default="held-out")
    parser.add_argument("--keep", type=Path, help="the folder in which to keep the project")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(
            run(arguments.keep or Path(scratch), arguments.simulator.read_text(), arguments.half)
        )
