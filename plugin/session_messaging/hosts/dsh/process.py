"""The DSH process that this child serves."""

from attrs import Factory, define

from session_messaging.hosts.dsh.profile import Profile
from session_messaging.hosts.dsh.release import Release
from session_messaging.hosts.dsh.wire import Wire
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.runtime import Runtime


@define(eq=False)
class Process:
    """What the index and the inboxes share."""

    wire: Wire
    runtime: Runtime
    sessions: HostedSessions
    profile: Profile = Factory(Profile)
    release: Release = Factory(Release)
