"""The agent's one expected error."""

NO_MODEL = (
    "No model is set. Pass --model PROVIDER:NAME or set SOURCEBRIEF_MODEL, with the provider's key.\n"
    "For example, --model openai:gpt-6.1-sol with OPENAI_API_KEY. --help lists the others."
)


class AgentError(Exception):
    """Something the user can mend; the message says how."""


def innermost(error: BaseException) -> BaseException:
    """The failure, without the groups that task groups wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def describe(error: BaseException) -> str:
    error = innermost(error)
    if isinstance(error, AgentError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")
