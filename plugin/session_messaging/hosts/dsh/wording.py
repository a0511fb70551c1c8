"""What the bridge says when Python cannot speak for itself. A model reads the English; the page shows either.

Each cure must suit someone who installed from the Plugins page, and so has no `session-messaging` command.
"""

from session_messaging.sidebar import Text

WORDING = {
    "down": Text(
        "[python_down] The Python process of session-messaging is not running: {cause}. It is restarted by itself,"
        " and no accepted message is lost. Try again shortly; if this lasts, tell the user, who can switch the plugin"
        " off and on under Plugins or, with the Python package, run `session-messaging doctor`.",
        "session-messaging 的 Python 进程未在运行：{cause}。它会自动重启，已接受的消息不会丢失。"
        "如果一直如此，请在「插件」页关闭再打开本插件；装有 Python 包的用户也可运行 `session-messaging doctor`。",
    ),
    "cut_short": Text(
        "[cut_short] The Python process of session-messaging ended during this call: {cause}. It is restarted by"
        " itself. The call may have taken effect. Make exactly the same call again now: a message, task or session"
        " that was accepted in the last minute is not doubled.",
        "session-messaging 的 Python 进程在此操作期间结束：{cause}。它会自动重启。此操作可能已经生效。",
    ),
    "not_running": Text("Session messaging is not running: {cause}.", "会话消息未在运行：{cause}。"),
    "unexpected": Text("Something unexpected went wrong.", "发生了意外错误。"),
    "row_waits": Text(
        "This row lacks its Python packages: {cause}. It starts by itself once they are there.",
        "此项缺少所需的 Python 包：{cause}。装好后会自动启动。",
    ),
    "slow": Text("it is still starting", "仍在启动"),
    "exited": Text("it exited ({status}) {output}", "已退出（{status}）{output}"),
    "hung": Text("it stopped answering, and was ended", "它不再响应，已被结束"),
    "unconfigured": Text("it could not apply its settings ({error})", "它无法应用设置（{error}）"),
    "changed_meanwhile": Text("The patch file changed meanwhile. Save again.", "补丁文件刚被改动过，请重新保存。"),
    "old_sqlite": Text(
        "{interpreter} has SQLite {version}, which is too old. Install Python from python.org, or install uv, then"
        " restart DSH",
        "{interpreter} 自带的 SQLite {version} 版本过旧。请从 python.org 安装 Python，或安装 uv，然后重启 DSH",
    ),
    "gone": Text(
        "the Python that installed it, {python}, is gone (ENOENT). Run `session-messaging install` again, or remove"
        " the plugin under Plugins and add it by its git URL",
        "安装它的 Python（{python}）已不存在。请重新运行 `session-messaging install`，"
        "或在「插件」页移除本插件，再用 git 地址添加",
    ),
    "building": Text(
        "the packages that it needs are being downloaded, which happens once and may take a few minutes",
        "正在下载所需的 Python 包，只需一次，可能要几分钟",
    ),
    "no_python": Text(
        "no Python 3.11 or newer was found. Install Python from python.org, or install uv, then restart DSH",
        "找不到 Python 3.11 或更新的版本。请从 python.org 安装 Python，或安装 uv，然后重启 DSH",
    ),
    "no_installer": Text(
        "{interpreter} has no pip to download packages with. Install uv, or your system's python3-pip package",
        "{interpreter} 没有 pip，无法下载 Python 包。请安装 uv，或系统的 python3-pip 软件包",
    ),
    "no_download": Text(
        "the packages that it needs could not be downloaded. Check the network, or name a mirror with PIP_INDEX_URL"
        " and UV_DEFAULT_INDEX in the .env file of DSH's home and restart DSH. The details are in {log}",
        "无法下载所需的 Python 包。请检查网络，或在 DSH 主目录的 .env 文件中用 PIP_INDEX_URL 和 UV_DEFAULT_INDEX"
        " 指定镜像，然后重启 DSH。详情见 {log}",
    ),
    "no_space": Text(
        "its packages cannot be written to {folder} ({error}). Check that folder's permissions and free space",
        "无法把 Python 包写入 {folder}（{error}）。请检查该文件夹的权限和剩余空间",
    ),
}
