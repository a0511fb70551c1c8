"""The row's problems in Chinese. The English, which names the server, is written where each is found."""

from session_messaging.api import Text

CONNECTING = Text("It is connecting to the NATS server.", "正在连接 NATS 服务器。")
NO_SERVER = "还没有填写 NATS 服务器的地址。"
_CHINESE = {
    "nats_unreachable": "NATS 服务器没有响应。请检查地址、服务器是否在运行，以及它是否要求客户端证书。",
    "nats_jetstream": "NATS 服务器上的 JetStream 不可用。请用 -js 启动服务器，并检查账户限额和集群的各个节点。",
    "nats_credentials": "NATS 服务器需要凭据，而本机的凭据缺失、无法读取或被拒绝。请检查凭据文件。",
    "nats_permissions": "NATS 服务器不允许本机使用所需的主题。请检查该用户的权限和本机名称。",
    "nats_tls": "与 NATS 服务器的 TLS 连接失败。请检查证书文件、私钥文件和主机名。",
    "nats_payload": "NATS 服务器的单条消息上限不足 1 MB。请把它的 max_payload 设为 1MB。",
    "nats_name_taken": "本机名称已被另一台机器占用。请为每台机器设置不同的名称。",
}
_OTHER = "与 NATS 服务器的连接失败。请检查本组件的设置和文件。"


def explain(code: str, english: str) -> Text:
    return Text(english, _CHINESE.get(code, _OTHER))
