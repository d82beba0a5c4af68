"""Makes Pydantic AI's model for each provider. Every SDK is given its key and address, and so looks for neither."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from journeyman import destinations
from journeyman.inference.chat_failures import SetupFault
from journeyman.inference.named_models import NamedModel
from journeyman.settings import ChatModel

if TYPE_CHECKING:
    import httpx2
    from pydantic_ai.models import Model
    from pydantic_ai.profiles.openai import OpenAIModelProfile

_EXTRAS = {"anthropic": "anthropic", "google": "google.genai", "bedrock": "boto3"}
"""Each extra, and the module that it brings."""


def model_for(named: NamedModel) -> "Model":
    settings = named.settings
    _check_installed(settings.provider)
    key = settings.key.get_secret_value() if settings.key else ""
    if not key and (named.has_key or (settings.provider in _EXTRAS and not settings.machine_identity)):
        raise SetupFault(f"The server has no key for {settings.name}.", "Set the model again, with its key.")
    try:
        return _made(named, key)
    except SetupFault:
        raise
    except Exception as error:  # each SDK has its own errors for an address or a name that it can't use
        message = f"The client for {settings.name} could not be made ({type(error).__name__})."
        raise SetupFault(message, "Check the model's name and its address.", said=str(error)) from error


def _made(named: NamedModel, key: str) -> "Model":
    settings = named.settings
    match settings.provider:
        case "anthropic":
            return _anthropic(settings, key, _http(named))
        case "google":
            return _google(settings, key, _http(named))
        case "bedrock":
            from journeyman.inference.bedrock import bedrock_model

            return bedrock_model(settings, key)
    return _like_openai(settings, key, _http(named))


def _check_installed(provider: str) -> None:
    try:
        if provider not in _EXTRAS or find_spec(_EXTRAS[provider]):
            return
    except ModuleNotFoundError:  # the package that it would be in
        pass
    remedy = f'Run `pip install ".[{provider}]"` in Journeyman\'s folder, on each machine of the server.'
    raise SetupFault(f"The SDK for {provider} isn't installed.", remedy)


def _http(named: NamedModel) -> "httpx2.AsyncClient":
    """Make a client that follows no redirect, since that would take the prompt to an address that nobody approved."""
    import httpx2

    limit = httpx2.Timeout(named.settings.time_limit, connect=10)
    return httpx2.AsyncClient(timeout=limit, event_hooks={"request": [destinations.guard] * named.by_admin})


def _like_openai(settings: ChatModel, key: str, http: "httpx2.AsyncClient") -> "Model":
    from openai import AsyncOpenAI
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(base_url=settings.url, api_key=key or "none", max_retries=0, http_client=http)
    client.chat.completions, client.responses  # noqa: B018  or the first request would import their types
    name = settings.name
    # A deployment's name may say nothing of its model, so an effort that is set is taken as proof that it reasons.
    profile: OpenAIModelProfile = {"supports_thinking": True} if settings.reasoning else {}
    if settings.provider == "ollama":
        return OllamaModel(name, provider=OllamaProvider(openai_client=client), profile=profile or None)
    profile["supports_json_schema_output"] = True
    if settings.provider == "compatible":
        # Other servers read `max_tokens`, and some only that. OpenAI's reasoning models refuse it.
        known: dict[str, Any] = dict(OpenAIProvider.model_profile(name) or {})
        profile["openai_chat_supports_max_completion_tokens"] = bool(known.get("openai_supports_reasoning"))
        return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client), profile=profile)
    # Azure's v1 API takes OpenAI's own client.
    maker: Any = AzureProvider if settings.provider == "azure" else OpenAIProvider
    unkept = OpenAIResponsesModelSettings(openai_store=False)  # or the provider would keep each exchange
    return OpenAIResponsesModel(name, provider=maker(openai_client=client), profile=profile, settings=unkept)


def _anthropic(settings: ChatModel, key: str, http: "httpx2.AsyncClient") -> "Model":
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=key,
        base_url=settings.url,
        max_retries=0,
        http_client=http,
        open_telemetry={"traces": False, "propagation": False},
    )
    client.beta.messages  # noqa: B018  or the first request would import its types
    return AnthropicModel(settings.name, provider=AnthropicProvider(anthropic_client=client))


def _google(settings: ChatModel, key: str, http: "httpx2.AsyncClient") -> "Model":
    """Use the Gemini API. Unlike Vertex AI, it never has google-auth look for the machine's credentials."""
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    return GoogleModel(settings.name, provider=GoogleProvider(api_key=key, base_url=settings.url, http_client=http))
