"""Patches that make the real runtime look like another DSH release."""

import json
from pathlib import Path

from session_messaging import patch_path

FOLDER = Path(__file__).parent


def without(folder, owner, member):
    """The patches for a DSH in which plugins do not find one member of a service, or of each agent."""
    script = f"""
        const require = process.getBuiltinModule('module').createRequire({json.dumps(__file__)})
        const {{ hide, withService }} = require('./outsiders.cjs')
        const onAgent = (_, name, args) => name === 'agent/created' && hide(args[0].agent, '{member}')
        if ('{owner}' === 'agent') ctx.root.on('internal/dispatch', onAgent, {{ global: true }})
        else withService(ctx.root, '{owner}', service => hide(service, '{member}'))
        return true"""
    once = json.dumps(f"globalThis.hidden ??= (() => {{ {script} }})()")
    (folder / "without.yml").write_text(f"- insert: [{{id: without, name: none, disabled: !!js {once}}}]")
    return [folder / "without.yml", patch_path()]
