"""Amazon Bedrock, with the one credential that was set.

Left to itself, botocore tries the environment, the files in `~/.aws` and the cloud's metadata service in turn.
"""

import os

from botocore.config import Config
from botocore.credentials import CredentialResolver, InstanceMetadataProvider
from botocore.session import Session
from botocore.tokens import ScopedEnvTokenProvider
from botocore.utils import InstanceMetadataFetcher
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

from journeyman.inference.chat_failures import SetupFault
from journeyman.settings import ChatModel

_FIXED = {"profile": None, "config_file": "", "credentials_file": "", "csm_enabled": False}
"""No variable changes these, so no file is read, and no call is reported to a monitoring agent."""


def bedrock_model(settings: ChatModel, key: str) -> BedrockConverseModel:
    """`key` is a Bedrock API key, or an access key's ID and secret with a colon between."""
    session = Session(session_vars={name: (None, None, value, None) for name, value in _FIXED.items()})
    key_id, is_pair, secret = key.partition(":")
    bearer = {"AWS_BEARER_TOKEN_BEDROCK": key} if key and not is_pair else {}
    session.register_component("token_provider", ScopedEnvTokenProvider(session, environ=bearer))
    session.register_component("credential_provider", CredentialResolver([] if key else [_instance_role(session)]))
    if is_pair:
        session.set_credentials(key_id, secret)
    elif not key and session.get_credentials() is None:
        raise SetupFault("This machine has no AWS role.", "Give its EC2 instance a role, or give the model a key.")
    config = Config(
        signature_version="bearer" if bearer else "v4",
        defaults_mode="legacy",  # "auto" would ask the metadata service for the region
        retries={"total_max_attempts": 1},
        connect_timeout=10,
        read_timeout=settings.time_limit,
    )
    trusted = os.environ.get("SSL_CERT_FILE")  # as for the server's other calls
    client = session.create_client(
        "bedrock-runtime", settings.region, endpoint_url=settings.url, verify=trusted, config=config
    )
    return BedrockConverseModel(settings.name, provider=BedrockProvider(bedrock_client=client))


def _instance_role(session: Session) -> InstanceMetadataProvider:
    address = {"ec2_metadata_service_endpoint": session.get_config_variable("ec2_metadata_service_endpoint")}
    return InstanceMetadataProvider(InstanceMetadataFetcher(timeout=2, num_attempts=2, config=address))
