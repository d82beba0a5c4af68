"""What an admin gives to set a chat model, and the settings that follow from it."""

import re
from decimal import Decimal
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, ValidationError

from journeyman.inference import price_list
from journeyman.inference.named_models import SERVER_MODEL, NamedModel
from journeyman.org.chat_models.managing import INHERIT, NO_MODEL, USUAL_LABEL
from journeyman.org.workers.tools import is_local
from journeyman.outcomes import Refused, bad_input
from journeyman.settings import ChatModel, Price, Provider, Tuning, provider_at


class Recipe(NamedTuple):
    title: str
    url: str
    """The usual address, if there is one."""
    name_is: str
    key_is: str
    hosted: bool = True


RECIPES: dict[Provider, Recipe] = {
    "openai": Recipe("OpenAI", "https://api.openai.com/v1", "Such as gpt-5.6-terra.", "An API key of your project."),
    "azure": Recipe("Azure OpenAI", "", "The name of your deployment.", "One of the resource's two keys."),
    "anthropic": Recipe("Anthropic", "https://api.anthropic.com", "Such as claude-sonnet-5.", "An API key."),
    "google": Recipe(
        "Google", "https://generativelanguage.googleapis.com", "Such as gemini-3.5-flash.", "A Gemini API key."
    ),
    "bedrock": Recipe(
        "Amazon Bedrock",
        "https://bedrock-runtime.{region}.amazonaws.com",
        "The ID of a model or inference profile, such as eu.anthropic.claude-sonnet-5.",
        "A Bedrock API key, or an access key as ID:SECRET.",
    ),
    "ollama": Recipe("Ollama", "http://127.0.0.1:11434/v1", "As `ollama list` shows it.", "It needs none.", False),
    "compatible": Recipe("Compatible endpoint", "", "As its server calls it.", "Only if it needs one.", False),
}


def _label(label: str) -> str:
    if label in (SERVER_MODEL, NO_MODEL, INHERIT):
        raise ValueError(f"{label} has a meaning of its own, so choose another")
    return label


def _address(url: str) -> str:
    parts = urlsplit(url)
    if not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("must be an address such as https://models.acme.example/v1")
    if "@" in parts.netloc or parts.query or parts.fragment or not re.fullmatch(r"[!-~]+", url):
        raise ValueError("may hold no space, login or query, since it isn't kept secret")
    return url.rstrip("/")


def _key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]{1,8000}", key.get_secret_value()):
        raise ValueError("must be one word of ASCII")
    return key


class ModelRegistration(Tuning):
    label: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,23}$"), AfterValidator(_label)] = USUAL_LABEL
    provider: Provider
    name: str = Field(pattern=r"^[!-~]{1,200}$")
    url: Annotated[str, Field(max_length=500), AfterValidator(_address)] | None = None
    key: Annotated[SecretStr, AfterValidator(_key)] | None = Field(
        default=None, description="Left out, the key that this label has at this address is kept"
    )
    local: bool = False
    input_price: Price | None = Field(default=None, description="Left out, it is taken from the price list")
    output_price: Price | None = None

    def as_model(self) -> NamedModel:
        url = self._url()
        self._check(url)
        listed = price_list.Listed({}, None) if self.local else price_list.look_up(self.provider, self.name)
        given = self.model_dump(exclude={"label"}, exclude_none=True)
        # The listed prices of the cache don't go with an input price of the admin's own.
        prices: dict[str, Decimal] = {
            field: price for field, price in listed.prices.items() if "cache" not in field or self.input_price is None
        }
        fields = {**prices, "context_window": listed.context_window, **given, "url": url}
        if not (self.local or {"input_price", "output_price"} <= set(fields)):
            message = f"The prices of {self.name} aren't known, so no spend limit would hold."
            raise Refused("model-prices", message, "Give its input and output prices, or say that it is local.")
        try:
            return NamedModel(ChatModel.model_validate(fields), self.label, has_key=self.key is not None)
        except ValidationError as error:
            raise bad_input(error.errors(), "the model") from error

    def _url(self) -> str:
        if self.provider == "bedrock" and not self.region:
            raise _bad("Bedrock needs a region.", "Give one, such as eu-west-1.")
        url = self.url or RECIPES[self.provider].url.format(region=self.region)
        if not url:
            raise _bad(f"The provider {self.provider} has no usual address.", "Give the model's address.")
        # Both are usually written down without the path of their API.
        path = {"azure": "/openai/v1", "ollama": "/v1"}.get(self.provider, "")
        return url if urlsplit(url).path else url + path

    def _check(self, url: str) -> None:
        host = urlsplit(url).hostname or ""
        if self.local and _is_hosted(url, self.name):
            raise _bad(f"{self.name} runs at its provider, so it isn't local.", "Set it without calling it local.")
        if url.startswith("http:") and not (self.local or is_local(url)):
            raise _bad("A model that isn't local must be reached by https.", "Give an address with https://.")
        if self.provider == "bedrock" and not (host.endswith((".amazonaws.com", ".api.aws")) or is_local(url)):
            raise _bad(f"{host} isn't an address of AWS.", "Leave the address out, or give your VPC endpoint's.")
        if self.machine_identity and self.key:
            raise _bad("A model takes a key, or the machine's identity.", "Leave one out.")


def _is_hosted(url: str, name: str) -> bool:
    host = f".{urlsplit(url).hostname}".rstrip(".")
    clouds = (".anthropic.com", ".googleapis.com", ".ollama.com", ".openai.com", ".openai.azure.com", ".ai.azure.com")
    at_a_cloud = host.endswith(clouds) or ".bedrock-runtime" in host or provider_at(url) == "azure"
    return at_a_cloud or name.endswith(("-cloud", ":cloud"))  # Ollama passes those on to its own service


def _bad(message: str, instead: str) -> Refused:
    return Refused("bad-input", message, instead)
