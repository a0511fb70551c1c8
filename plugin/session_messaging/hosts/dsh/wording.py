"""What the bridge says when Python cannot speak for itself. A model reads the English; the page shows either."""

from session_messaging.sidebar import Text

WORDING = {
    "down": Text(
        "[python_down] The Python process of session-messaging is not running: {cause}. It is restarted by itself,"
        " and no accepted message is lost. Try again shortly; if this lasts, ask the user to run"
        " `session-messaging doctor`.",
        "session-messaging 的 Python 进程未在运行：{cause}。它会自动重启，已接受的消息不会丢失。"
        "如果一直如此，请运行 `session-messaging doctor`。",
    ),
    "slow": Text("it is still starting", "仍在启动"),
    "exited": Text("it exited ({status}) {output}", "已退出（{status}）{output}"),
}
