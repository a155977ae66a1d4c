"""Payments in a ledger, and again on a bank statement."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from datasets.generator import Dice, Row, assemble, command
from datasets.layout import Dataset
from datasets.shape import Shape

SHAPE = Shape(rows=6000, files=2, overlap=0.9)
_PURPOSES = ["rent", "invoice", "refund", "subscription", "deposit", "fees", "order", "salary"]


@dataclass(frozen=True)
class Payment:
    payer: str
    purpose: str
    reference: str
    day: date
    amount: float
    method: str


def _payments(dice: Dice) -> Iterator[Payment]:
    while True:
        payer = dice.fake.company() if dice.chance(0.3) else f"{dice.fake.first_name()} {dice.fake.last_name()}"
        purpose, method = dice.pick(_PURPOSES), dice.popular(["transfer", "card", "direct debit", "cheque"])
        day = date(2023, 1, 1) + timedelta(dice.between(0, 200))
        amount = round(dice.random.lognormvariate(5, 1.2) + 10, -1 if dice.chance(0.3) else 2)
        standing = dice.chance(0.4)  # the same amount every month
        for _ in range(dice.pick([1, 1, 1, 2, 3, 6])):
            yield Payment(payer, purpose, dice.fake.bothify("?#####").upper(), day, amount, method)
            day += timedelta(30 if standing else dice.between(3, 45))
            amount *= 1 if standing else dice.random.lognormvariate(0, 0.5)


def _describe(payment: Payment, side: int, dice: Dice) -> Row:
    payer, day, amount = payment.payer, payment.day, payment.amount
    at_bank = bool(side) or dice.slip(0.15)
    if at_bank:
        day += timedelta(min(int(dice.random.expovariate(1 / 3)), 14))
        amount *= 1 - dice.random.uniform(0, 0.04) * dice.slip(0.5)
        first, _, rest = payer.partition(" ")
        payer = (f"{first[0]} {rest}" if rest and dice.slip(0.4) else payer).upper()
    memo = " ".join([payer, *(part for part in (payment.reference, payment.purpose) if not dice.slip(0.3))])
    return {
        "memo": memo[: dice.between(10, 22)].strip() if at_bank and dice.slip(0.5) else memo,
        "date": f"{day:%d %b %Y}" if side else day.isoformat(),
        "amount": f"{amount:.2f}",
        "method": payment.method,
    }


def generate(shape: Shape = SHAPE, errors: float = 1.0, seed: int = 0) -> Dataset:
    """Payments that arrive later, less a fee, with the memo cut short; some payers pay the same every month."""
    return assemble(_payments, _describe, {"memo": (0.06, 0.01), "method": (0, 0.2)}, shape, errors, seed)


if __name__ == "__main__":
    command(generate, SHAPE)()
