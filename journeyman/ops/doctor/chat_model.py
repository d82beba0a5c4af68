"""Tries each of the org's chat models."""

import asyncio

from journeyman.inference.chat import ChatClient
from journeyman.inference.chat_failures import ModelFailure, SetupFault
from journeyman.inference.trial_call import try_out
from journeyman.ops.doctor.findings import Finding, failed, ok, untested
from journeyman.ops.server.service import Service
from journeyman.org.auth.session import Session
from journeyman.org.chat_models import managing
from journeyman.org.chat_models.managing import ModelView
from journeyman.runtime.model_keys import with_key

PART = "chat model"


async def examine(service: Service, session: Session) -> list[Finding]:
    models = (await session.read(managing.overview, service.settings.chat_model)).models
    if not models:
        return [untested(PART, f"None is set. {managing.WHAT_ONE_ADDS}", "Set one with `journeyman model set`.")]
    return await asyncio.gather(*(examine_one(service, session, each) for each in models))


async def examine_one(service: Service, session: Session, view: ModelView) -> Finding:
    model = await session.read(managing.named, service.settings.chat_model, view.label)
    part = f"{PART} {model.label}" if model.by_admin else PART
    try:
        await try_out(ChatClient(with_key(service.secrets, session.org, model)))
    except SetupFault as fault:
        return failed(part, fault.message, fault.remedy)
    except ModelFailure as failure:
        return failed(part, str(failure), "See that its server runs, and check its address and limits.")
    works = f"{view.name} called a tool, used the result, and answered in JSON."
    if view.allowed:
        return ok(part, works)
    return untested(
        part, f"{works} It isn't approved, so it is not used.", f"Run `journeyman model approve {view.label}`."
    )
