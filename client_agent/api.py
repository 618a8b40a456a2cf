"""The public names, which the package loads on first use."""

from client_agent.agent import Agent
from client_agent.context.base import Context, ContextProvider
from client_agent.context.history import History
from client_agent.context.message_limit import MessageLimit
from client_agent.context.profile import Profile, UserProfile
from client_agent.context.skills import Skills
from client_agent.context.snapshot import DatabaseSnapshot
from client_agent.context.workspace import Workspace
from client_agent.errors import AgentError
from client_agent.events import (
    Error,
    Event,
    FinalResponse,
    Report,
    StepComplete,
    StepStart,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from client_agent.functions import Tool
from client_agent.run import Run
from client_agent.session import Remote, Sourcebrief
from client_agent.usage import Usage

__all__ = [
    "Agent",
    "AgentError",
    "Context",
    "ContextProvider",
    "DatabaseSnapshot",
    "Error",
    "Event",
    "FinalResponse",
    "History",
    "MessageLimit",
    "Profile",
    "Remote",
    "Report",
    "Run",
    "Skills",
    "Sourcebrief",
    "StepComplete",
    "StepStart",
    "Text",
    "Thinking",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Usage",
    "UserProfile",
    "Workspace",
]
