"""Whether a message gets an answer at all. These rules keep workers out of loops and out of others' talk."""

from dataclasses import dataclass

from journeyman.outcomes import Refused

BOT_EXCHANGES = 3
ECHOES = 3
THREAD_EXCHANGES_AN_HOUR = 30
OUTSIDER_MESSAGES_A_DAY = 50
COLLEAGUE_MESSAGES_A_DAY = 500


@dataclass(frozen=True)
class Arrival:
    kind: str
    from_self: bool
    from_bot: bool
    from_colleague: bool
    before_spawn: bool
    worker_retired: bool
    written_to: bool
    """The worker is in To, and not by way of a list."""
    spoken_to: bool
    """The sender's own words address the worker by name."""
    echoes: int = 0
    """How many of the sender's messages in a row have only brought a worker's own words back."""
    in_thread: int = 0
    """The sender's earlier requests to this worker in this conversation."""
    in_thread_this_hour: int = 0
    today: int = 0


def not_from_itself(arrival: Arrival) -> Refused | None:
    if not arrival.from_self:
        return None
    return Refused("own-message", "It is from the worker or the system address.", "Write from your own address.")


def written_by_someone(arrival: Arrival) -> Refused | None:
    if arrival.kind == "person":
        return None
    return Refused(f"{arrival.kind}-mail", "Automatic and bulk mail is never answered.", "Write to it yourself.")


def worker_was_there(arrival: Arrival) -> Refused | None:
    if arrival.before_spawn:
        return Refused("before-spawn", "It arrived before the worker was spawned.", "Send it again.")
    if arrival.worker_retired:
        return Refused("retired", "The worker is retired.", "Write to its master.")
    return None


def worker_is_addressed(arrival: Arrival) -> Refused | None:
    if arrival.written_to or arrival.spoken_to:
        return None
    return Refused("only-copied", "The worker was only copied.", "Put it in To, or address it by name.")


def no_endless_exchange(arrival: Arrival) -> Refused | None:
    """Refuse an endless exchange. Bots get a few turns, and wider caps stop those that don't say what they are."""
    if arrival.from_bot and arrival.in_thread >= BOT_EXCHANGES:
        return Refused("bot-exchanges", "Two bots have had their turns in this thread.", "Bring in a person.")
    if arrival.echoes > ECHOES:
        return Refused("own-words", "A worker's replies keep coming back to it.", "Turn off the rule that sends them.")
    if arrival.in_thread_this_hour >= THREAD_EXCHANGES_AN_HOUR:
        return Refused("thread-exchanges", "This thread is going round in circles.", "Wait, or start a new thread.")
    trusted = arrival.from_colleague and not arrival.from_bot
    if arrival.today >= (COLLEAGUE_MESSAGES_A_DAY if trusted else OUTSIDER_MESSAGES_A_DAY):
        return Refused("daily-messages", "This sender has written too often today.", "Write again tomorrow.")
    return None


LISTENING = (not_from_itself, written_by_someone, worker_was_there)
"""Mail that fails these is neither answered nor learned from."""
ANSWERING = (worker_is_addressed, no_endless_exchange)
