"""Streams one response from a model, retrying what may pass."""

import itertools
import json
import random
from asyncio import sleep
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic_ai import messages as m
from pydantic_ai.capabilities.retry_on_model_errors import TRANSIENT_MODEL_ERRORS
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelAPIError, ModelAuthenticationError, ModelConnectionError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from client_agent.errors import AgentError
from client_agent.events import Error, Event, Text, Thinking
from client_agent.providers import key_advice

RETRIES = 3
FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 60.0


def default_settings(model: Model) -> ModelSettings:
    # The SDKs' own retries differ, and would multiply ours.
    settings = ModelSettings(max_retries=0)
    if model.system in ("anthropic", "openrouter"):  # The others cache prompts unasked.
        settings["cache"] = True
    return settings


async def respond(
    model: Model,
    messages: Sequence[m.ModelMessage],
    settings: ModelSettings,
    parameters: ModelRequestParameters,
    emit: Callable[[Event], None],
) -> m.ModelResponse:
    attempts = itertools.count(1)
    while True:
        try:
            async with model_request_stream(
                model, messages, model_settings=settings, model_request_parameters=parameters
            ) as stream:
                async for event in stream:
                    if piece := _piece(event):
                        emit(piece)
                response = stream.get()
            if _broke_off(response):
                raise ModelConnectionError(model.model_name, "The reply broke off")
            return response
        except ModelAPIError as error:
            attempt = next(attempts)
            wait = error.retry_after
            if wait is None:
                wait = FIRST_WAIT_S * 2 ** (attempt - 1) * random.uniform(1, 1.25)
            failure = _failure(model, error)
            if attempt > RETRIES or not isinstance(error, TRANSIENT_MODEL_ERRORS):
                raise AgentError(failure) from error
            if wait > LONGEST_WAIT_S:
                raise AgentError(f"{failure} It asks for a wait of {wait:.0f} s.") from error
            emit(Error(f"{failure} Retry {attempt} of {RETRIES} in {wait:.1f} s."))
            await sleep(wait)


def _broke_off(response: m.ModelResponse) -> bool:
    # pydantic-ai takes any end of a Chat Completions stream for the end of the reply.
    is_closed = (response.provider_details or {}).get("finish_reason") or response.usage.input_tokens
    return response.state == "incomplete" or not is_closed


def _piece(event: m.ModelResponseStreamEvent) -> Event | None:
    match event:
        case m.PartStartEvent(part=m.TextPart(content=text)) if text:
            return Text(text)
        case m.PartDeltaEvent(delta=m.TextPartDelta(content_delta=text)) if text:
            return Text(text)
        case m.PartStartEvent(part=m.ThinkingPart(content=text)) if text:
            return Thinking(text)
        case m.PartDeltaEvent(delta=m.ThinkingPartDelta(content_delta=str(text))) if text:
            return Thinking(text)
    return None


def _failure(model: Model, error: ModelAPIError) -> str:
    said = error.body
    if isinstance(said, str):
        with suppress(ValueError):
            said = json.loads(said)
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    said = str(said or error.message)[:500].strip().rstrip(".")
    status = getattr(error, "status_code", None)
    if status is None:
        host = urlsplit(model.base_url or "").netloc.rpartition("@")[2]
        return f"{model.model_name} at {host} failed: {said}."
    hint = f" {key_advice(model)}" if isinstance(error, ModelAuthenticationError) else ""
    return f"{model.model_name} answered HTTP {status}: {said}.{hint}"
