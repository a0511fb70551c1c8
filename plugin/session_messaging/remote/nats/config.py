"""The settings of the `session-messaging-nats` row."""

import re
import socket
from typing import Annotated, ClassVar

from attrs import frozen

from session_messaging.api import About, BadSetting, Text
from session_messaging.remote.nats.wire import MACHINE

_SERVER = re.compile(r"(?:(?:nats|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?", re.ASCII)


@frozen
class Config:
    labels: ClassVar = {
        "servers": Text("Servers", "服务器"),
        "machine": Text("This machine's name", "本机名称"),
        "credentialsFile": Text("Credentials file", "凭据文件"),
        "caFile": Text("CA file", "CA 证书文件"),
        "certFile": Text("Certificate file", "客户端证书文件"),
        "keyFile": Text("Key file", "私钥文件"),
        "trust": Text("Trust other machines", "信任其他机器"),
    }

    servers: Annotated[
        tuple[str, ...],
        About(
            "Your NATS server, or the servers of one cluster: nats://host:4222 or tls://host:4222.",
            most=16,
            zh="你的 NATS 服务器（或同一集群的多台）：nats://主机:4222 或 tls://主机:4222。",
        ),
    ] = ()
    machine: Annotated[
        str,
        About(
            "This machine's name, in a-z, 0-9, - and _. Default: the host name.",
            zh="本机名称，可用 a-z、0-9、- 和 _。默认取主机名。",
        ),
    ] = ""
    credentials_file: Annotated[
        str,
        About(
            "A .creds file, or a file that holds an NKey seed, user:password or a token.",
            zh=".creds 文件，或存有 NKey 种子、用户名:密码或令牌的文件。",
            file=True,
        ),
    ] = ""
    ca_file: Annotated[
        str,
        About(
            "CA certificates that vouch for the server. Default: the system's.",
            zh="用于验证服务器的 CA 证书。",
            file=True,
        ),
    ] = ""
    cert_file: Annotated[
        str,
        About("A client certificate, if the server asks for one.", zh="客户端证书（服务器要求时填写）。", file=True),
    ] = ""
    key_file: Annotated[
        str, About("Its key, unless certFile holds it.", zh="客户端证书的私钥（已含在证书文件中则留空）。", file=True)
    ] = ""
    trust: Annotated[
        bool,
        About(
            "Believe the permissions that other machines claim for their sessions. Otherwise they rank as read-only.",
            zh="采信其他机器为其会话声明的权限；否则一律视为只读。",
        ),
    ] = False

    def __attrs_post_init__(self) -> None:
        # No address is echoed, because a wrong one may hold a secret.
        for position, server in enumerate(self.servers, 1):
            if "@" in server:
                raise BadSetting(
                    f'Address {position} of "servers" holds a password or a token, which the settings page would show.'
                    ' Move it to a file, and name that in "credentialsFile".',
                    f"第 {position} 个地址含有密码或令牌。请把它存入文件，再在「凭据文件」中填写该文件。",
                )
            if not _SERVER.fullmatch(server):
                raise BadSetting(
                    f'Address {position} of "servers" must look like nats://host:4222 or tls://host:4222.',
                    f"第 {position} 个地址须形如 nats://主机:4222 或 tls://主机:4222。",
                )
        if self.machine and not MACHINE.fullmatch(self.machine):
            raise BadSetting(
                '"machine" must be 1 to 40 of a-z, 0-9, - and _.', "须由 1 到 40 个 a-z、0-9、- 或 _ 组成。"
            )
        if self.key_file and not self.cert_file:
            raise BadSetting('"keyFile" needs "certFile".', "还须填写客户端证书文件。")

    @property
    def name(self) -> str:
        """What the other machines call this one."""
        return self.machine or re.sub(r"[^a-z0-9_-]", "-", socket.gethostname().partition(".")[0].lower())[:40]
