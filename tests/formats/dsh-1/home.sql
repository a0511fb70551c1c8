CREATE TABLE versions (owner TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO versions VALUES ('processes', 1);
INSERT INTO versions VALUES ('dsh', 1);
INSERT INTO versions VALUES ('session-messaging', 1);
INSERT INTO versions VALUES ('session-messaging-coordination', 1);
INSERT INTO versions VALUES ('session-messaging-handoff', 1);
INSERT INTO versions VALUES ('session-messaging-hapi', 1);
INSERT INTO versions VALUES ('session-messaging-nats', 1);
INSERT INTO versions VALUES ('session-messaging-tasks', 1);
INSERT INTO versions VALUES ('session-messaging-team', 1);
CREATE TABLE processes (id TEXT PRIMARY KEY, address TEXT NOT NULL);
INSERT INTO processes VALUES ('fc39dd4c81d1', '<root>/fc39dd4c81d1.sock');
CREATE TABLE dsh_logs (session TEXT PRIMARY KEY, position TEXT NOT NULL);
INSERT INTO dsh_logs VALUES ('session-a2907da1-5542-4dc7-bf26-416aaa71b0ac', '{"seq": 18, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-b07d617a-d701-417c-b1c2-479c1ea1efdd', '{"seq": 21, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-d95f2be6-0853-44fa-b00e-f03736e8282b', '{"seq": 18, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-104bf251-b993-4f7a-b616-73e844f307d3', '{"seq": 36, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-83b07152-631f-4417-8ef2-77b706dbb71b', '{"seq": 30, "inbox": {"next-step": ["m1a2d6f768e3f976e15c7eaf"], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '{"seq": 64, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 2, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', '{"seq": 53, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-f14e38f9-5e8c-4e73-966a-ac499500a98c', '{"seq": 31, "inbox": {"next-step": ["m1a2d6f771f8b70c04da829b", "m1a2d6f77212ababafdcb5a1"], "next-turn": ["m1a2d6f772332ba0d66c830d"]}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-27cb4cdc-8941-4e33-949c-b2558cbbff61', '{"seq": 26, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-779d1627-005f-4e85-819f-72529ee7f3d4', '{"seq": 46, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
INSERT INTO dsh_logs VALUES ('session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', '{"seq": 64, "inbox": {"next-step": [], "next-turn": []}, "taken": [], "step": 1, "edits": {}}');
CREATE TABLE dsh_archiving (
            session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, at REAL NOT NULL, process REAL NOT NULL
        );
INSERT INTO dsh_archiving VALUES ('session-d95f2be6-0853-44fa-b00e-f03736e8282b', <time-31>.066756, <time-47>.810658);
CREATE TABLE sessions (
            id TEXT PRIMARY KEY, host TEXT NOT NULL, title TEXT NOT NULL, folded TEXT NOT NULL,
            workspace TEXT NOT NULL, place TEXT NOT NULL, status TEXT NOT NULL, rights INTEGER NOT NULL,
            owner TEXT REFERENCES processes ON DELETE SET NULL, machine TEXT, parent TEXT,
            subagent INTEGER NOT NULL, blank INTEGER NOT NULL, archived INTEGER NOT NULL,
            active_at REAL NOT NULL, person_at REAL NOT NULL, stopped_at REAL NOT NULL, hop INTEGER NOT NULL,
            last_hop INTEGER NOT NULL, creator TEXT, root TEXT, opened_at REAL, opening TEXT, reading TEXT,
            cwd TEXT NOT NULL,
            listed INTEGER GENERATED ALWAYS AS (NOT (subagent OR blank OR archived) AND opening IS NULL) STORED
        );
INSERT INTO sessions VALUES ('session-104bf251-b993-4f7a-b616-73e844f307d3', 'dsh', '组长', '组长', '<root>/home/work/main', '<root>/home/work/main', 'running', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-16>.8625512, <time-19>.34, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'dsh', 'Reader', 'reader', '<root>/home/work/main', '<root>/home/work/main', 'idle', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-4>.294, <time-34>.471, 0.0, 0, 2, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'dsh', 'Worker', 'worker', '<root>/home/work/main', '<root>/home/work/main', 'running', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-15>.074, <time-34>.795, 0.0, 0, 0, NULL, NULL, NULL, NULL, '{"m1a2d6f76f92b326dd9bf0c9": true}', '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'dsh', 'Busy', 'busy', '<root>/home/work/main', '<root>/home/work/main', 'running', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-4>.8770146, <time-33>.123, 0.0, 1, 0, NULL, NULL, NULL, NULL, '{"m1a2d6f7712eb3ad7c02a690": true}', '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-83b07152-631f-4417-8ef2-77b706dbb71b', 'dsh', 'Stopped', 'stopped', '<root>/home/work/main', '<root>/home/work/main', 'idle', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-17>.2500732, <time-33>.511, <time-17>.211, 0, 1, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-27cb4cdc-8941-4e33-949c-b2558cbbff61', 'dsh', 'Asker', 'asker', '<root>/home/work/main', '<root>/home/work/main', 'running', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-5>.544, <time-5>.544, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-779d1627-005f-4e85-819f-72529ee7f3d4', 'dsh', 'Expert', 'expert', '<root>/home/work/main', '<root>/home/work/main', 'running', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-5>.7, <time-5>.236, 0.0, 1, 0, NULL, NULL, NULL, NULL, '{"m1a2d6f79960dfecea0fd849": true}', '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-a2907da1-5542-4dc7-bf26-416aaa71b0ac', 'dsh', 'Locked', 'locked', '<root>/home/work/main', '<root>/home/work/main', 'stored', 1, NULL, NULL, NULL, 0, 0, 0, <time-6>.8048408, <time-32>.367, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'dsh', 'Wide', 'wide', '<root>/home/work/main', '<root>/home/work/main', 'stored', 3, NULL, NULL, NULL, 0, 0, 0, <time-4>.7626867, <time-32>.654, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-d95f2be6-0853-44fa-b00e-f03736e8282b', 'dsh', 'Archived', 'archived', '<root>/home/work/main', '<root>/home/work/main', 'stored', 1, NULL, NULL, NULL, 0, 0, 1, <time-31>.017, <time-32>.966, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'dsh', '审阅者', '审阅者', '<root>/home/work/main', '<root>/home/work/main', 'idle', 1, 'fc39dd4c81d1', NULL, NULL, 0, 0, 0, <time-15>.039, 0.0, 0.0, 0, 0, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'session-104bf251-b993-4f7a-b616-73e844f307d3', <time-31>.0856814, NULL, NULL, '<root>/home/work/main');
INSERT INTO sessions VALUES ('session-86df2c57-8886-4dcf-b5a2-7aba9f6515f9', 'dsh', '新同事', '新同事', '<root>/home/work/new', '<root>/home/work/new', 'stored', 1, NULL, NULL, NULL, 0, 0, 0, <time-15>.2785358, 0.0, 0.0, 0, 0, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'session-104bf251-b993-4f7a-b616-73e844f307d3', <time-15>.2780704, '{"agentPreset": "standard", "model": {"provider": "deepseek-official", "model": "deepseek-flash"}, "permission": "workspace-write", "sandbox": "workspace-write", "approval": "ask"}', NULL, '');
INSERT INTO sessions VALUES ('30907055-0a3c-41fb-ad09-af89b4ea099f', 'hapi', 'Codex', 'codex', '/srv/app', 'hapi:', 'running', 1, NULL, '<hub>', NULL, 0, 1, 0, <time-4>.3429334, 0.0, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO sessions VALUES ('hapi-hub', 'hapi', 'HAPI hub', 'hapi hub', '', 'hapi:', 'stored', 0, NULL, '<hub>', NULL, 0, 1, 0, <time-4>.2992241, 0.0, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO sessions VALUES ('session-7aabe186-24ae-4f34-8d9d-580b8954e682@peer', 'nats', 'Guarded', 'guarded', '<root>/peer/work/main', 'nats:peer', 'offline', 0, NULL, 'peer', NULL, 0, 0, 0, <time-4>.725764, 0.0, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO sessions VALUES ('session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 'nats', '远程', '远程', '<root>/peer/work/main', 'nats:peer', 'offline', 0, NULL, 'peer', NULL, 0, 0, 0, <time-3>.7429686, 0.0, 0.0, 0, 0, NULL, NULL, NULL, NULL, NULL, '');
CREATE TABLE places (place TEXT PRIMARY KEY, listed INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO places VALUES ('<root>/home/work/main', 10);
INSERT INTO places VALUES ('nats:peer', 2);
CREATE TABLE messages (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            sender TEXT NOT NULL, sender_title TEXT NOT NULL, sender_rights INTEGER NOT NULL, recipient TEXT NOT NULL,
            delivery TEXT NOT NULL, hop INTEGER NOT NULL, created REAL NOT NULL, settled REAL,
            state TEXT NOT NULL, code TEXT NOT NULL, reason TEXT NOT NULL, outcome TEXT NOT NULL, expires REAL,
            attempts INTEGER NOT NULL, released REAL NOT NULL, invited INTEGER NOT NULL, watched INTEGER NOT NULL,
            answers TEXT, reply TEXT NOT NULL, unanswered INTEGER NOT NULL, digest INTEGER,
            hint TEXT NOT NULL, data TEXT, body TEXT NOT NULL
        );
INSERT INTO messages VALUES (1, 'm1a2d6f731c6a0ef884e54f7', 'create', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'steer', 1, <time-31>.0863354, <time-31>.2368813, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, 7286206781794076793, '', NULL, 'read: the first message');
INSERT INTO messages VALUES (2, 'm1a2d6f7343c00337202d908', 'task', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'queue', 0, <time-31>.7108028, <time-31>.8172252, 'read', '', '', 'started', NULL, 0, 0.0, 0, 0, '', 'optional', 1, NULL, 'It is a task for you: end it with session_report.', '{"task": "t1"}', 'Task t1: Filed

请完成。');
INSERT INTO messages VALUES (3, 'm1a2d6f736c70d41bec86a72', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'steer', 1, <time-30>.3678257, <time-30>.5511343, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, 6369893156891548167, '', NULL, 'read: its turn was interrupted');
INSERT INTO messages VALUES (4, 'm1a2d6f736c70d41bec86a72.ended', 'notice', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-30>.527, <time-20>.7290647, 'read', '', '', 'resumed', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'The turn started by your message "read: its turn was interrupted" to "Reader" (session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d) was interrupted and will not resume by itself. Send again if it still matters.');
INSERT INTO messages VALUES (5, 'm1a2d6f761c52f03a4420fd7', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'steer', 1, <time-19>.3733048, <time-19>.5340528, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, -6868869603741029571, '', NULL, 'read: its turn failed');
INSERT INTO messages VALUES (6, 'm1a2d6f761c52f03a4420fd7.ended', 'notice', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-19>.564, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'The turn started by your message "read: its turn failed" to "Reader" (session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d) failed with an error, so there may be no answer. Send again or tell the user.');
INSERT INTO messages VALUES (7, 'm1a2d6f762d1e637e9139e50', 'ask', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'steer', 1, <time-19>.641813, <time-19>.7721078, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, NULL, 'awaited', 1, 9059395574787882322, 'It awaits your answer. Reply with session_send_message to that id, or your last words this turn may be sent.', NULL, 'read: no answer');
INSERT INTO messages VALUES (8, 'm1a2d6f762d1e637e9139e50.ended', 'notice', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-18>.655, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'No answer from "Reader" (session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d) to your question: its turn failed with an error. Ask again if it still matters.');
INSERT INTO messages VALUES (9, 'm1a2d6f766dc6848d7800491', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'steer', 1, <time-18>.6760795, <time-18>.7460654, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, 8187490183029519748, '', NULL, 'read: 还没有回复');
INSERT INTO messages VALUES (10, 'm1a2d6f767b760d0699eb430', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'steer', 1, <time-18>.8959098, <time-18>.9201632, 'failed', 'refused', 'a person refused it', 'held', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -6101151879869285480, '', NULL, 'failed: refused');
INSERT INTO messages VALUES (11, 'm1a2d6f767b760d0699eb430.failed', 'notice', 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'Wide', 3, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'context', 2, <time-18>.9203005, NULL, 'parked', 'context', 'it was sent as context', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Your message "failed: refused" to "Wide" (session-b07d617a-d701-417c-b1c2-479c1ea1efdd) will never be read: a person refused it.');
INSERT INTO messages VALUES (12, 'm1a2d6f7680ab40dd93a0def', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-83b07152-631f-4417-8ef2-77b706dbb71b', 'steer', 1, <time-18>.9783173, <time-17>.1773877, 'read', '', '', 'resumed', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, -2390266499019716441, '', NULL, 'read: its turn was stopped');
INSERT INTO messages VALUES (13, 'm1a2d6f768e3f976e15c7eaf', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-83b07152-631f-4417-8ef2-77b706dbb71b', 'steer', 1, <time-17>.1959484, NULL, 'parked', 'stopped', 'a person stopped that session', 'steered', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, 5099903336911316529, '', NULL, 'parked: by the Stop');
INSERT INTO messages VALUES (14, 'm1a2d6f7680ab40dd93a0def.ended', 'notice', 'session-83b07152-631f-4417-8ef2-77b706dbb71b', 'Stopped', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'context', 2, <time-17>.211, NULL, 'parked', 'context', 'it was sent as context', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'The turn started by your message "read: its turn was stopped" to "Stopped" (session-83b07152-631f-4417-8ef2-77b706dbb71b) was stopped by a person. Leave it stopped.');
INSERT INTO messages VALUES (15, 'm1a2d6f768e3f976e15c7eaf.parked', 'notice', 'session-83b07152-631f-4417-8ef2-77b706dbb71b', 'Stopped', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'context', 2, <time-17>.232113, NULL, 'parked', 'context', 'it was sent as context', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Your message "parked: by the Stop" to "Stopped" (session-83b07152-631f-4417-8ef2-77b706dbb71b) is parked, because a person stopped that session. It will be read when that session next runs.');
INSERT INTO messages VALUES (16, 'm1a2d6f7691aabdf1bc03825', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-83b07152-631f-4417-8ef2-77b706dbb71b', 'context', 1, <time-17>.2501128, NULL, 'parked', 'context', 'it was sent as context', 'parked', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, 613458021515423675, '', NULL, 'parked: 背景资料');
INSERT INTO messages VALUES (17, 'm1a2d6f769b20a551551020d', 'notice', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 1, <time-17>.4021935, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'No longer claimed: "docs". If you still need it, claim it with session_claim.');
INSERT INTO messages VALUES (18, 'm1a2d6f769b2b33ec5e4e304', 'notice', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 1, <time-17>.4021935, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, '"Reader" (session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d) is done, so you are no longer blocked on it.');
INSERT INTO messages VALUES (19, 'm1a2d6f76a359e0a4a93ea40', 'notice', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'context', 1, <time-17>.5332713, NULL, 'parked', 'context', 'it was sent as context', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'A person released your claim on "notes". Other sessions may now work on it.');
INSERT INTO messages VALUES (20, 'm1a2d6f76a5c5e624b517fe3', 'verify', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'steer', 1, <time-17>.572299, <time-17>.8009863, 'read', '', '', 'resumed', NULL, 0, 0.0, 0, 1, '', 'optional', 1, 5681283393490348481, 'Check this claim yourself, taking nothing on trust, then call session_verdict with request_id v6eadf956a8.', '{"request_id": "v6eadf956a8"}', 'Claim: The cache is safe.');
INSERT INTO messages VALUES (21, 'm1a2d6f76a5c5e624b517fe3.silent', 'notice', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-17>.816, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, '"审阅者" (session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1) ended its turn with no verdict on v6eadf956a8. Treat the claim as unchecked.');
INSERT INTO messages VALUES (22, 'm1a2d6f76b842d3f381fffb2', 'verify', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'steer', 1, <time-17>.868736, <time-17>.9929621, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, '', 'optional', 0, 7537951037761586632, 'Check this claim yourself, taking nothing on trust, then call session_verdict with request_id v1f81f034e0.', '{"request_id": "v1f81f034e0"}', 'Claim: All tests pass.');
INSERT INTO messages VALUES (23, 'm1a2d6f76b842d3f381fffb2.silent', 'notice', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-16>.006, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, '"审阅者" (session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1) ended its turn with no verdict on v1f81f034e0. Treat the claim as unchecked.');
INSERT INTO messages VALUES (24, 'm1a2d6f76b842d3f381fffb2.verdict', 'verdict', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 1, <time-16>.0280592, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 1, 1, 'm1a2d6f76b842d3f381fffb2', 'optional', 0, NULL, 'This is its verdict on your request v1f81f034e0. It needs no reply.', '{"request_id": "v1f81f034e0"}', 'Verdict: refuted

Claim: All tests pass.

Reason: 两个失败。');
INSERT INTO messages VALUES (25, 'm1a2d6f76c3c199a9f380a99', 'task', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'queue', 0, <time-16>.0519059, <time-16>.288085, 'read', '', '', 'started', NULL, 0, 0.0, 0, 0, '', 'optional', 0, NULL, 'It is a task for you: end it with session_report.', '{"task": "t2"}', 'Task t2: Doomed

请完成。');
INSERT INTO messages VALUES (26, 'm1a2d6f76d4cd4133a529e02', 'report', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'Worker', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 0, <time-16>.3236017, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 1, 0, 'm1a2d6f76c3c199a9f380a99', 'optional', 0, NULL, 'It reports on a task, and needs no reply.', '{"task": "t2"}', 'Task t2 "Doomed" failed: The disk is full.');
INSERT INTO messages VALUES (27, 'm1a2d6f76d4c3e2a2c5f18a4', 'notice', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 0, <time-16>.3236017, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Task t3 "Orphan" blocked (it needs t2, which will never be done). Assignee: "Reader" (session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d). Cancel it, and dispatch it again if need be.');
INSERT INTO messages VALUES (28, 'm1a2d6f76d5c4190081fe37b', 'task', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'queue', 0, <time-16>.340041, <time-16>.3652265, 'failed', 'withdrawn', 'its task is cancelled', 'queued', NULL, 0, 0.0, 0, 0, '', 'optional', 0, NULL, 'It is a task for you: end it with session_report.', '{"task": "t4"}', 'Task t4: Dropped

请完成。');
INSERT INTO messages VALUES (29, 'm1a2d6f76d7554537ce45aaa', 'notice', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'context', 0, <time-16>.3650851, <time-16>.6114683, 'read', '', '', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Task t4 was cancelled. Do no more work on it, and do not report it.');
INSERT INTO messages VALUES (30, 'm1a2d6f76dbdb63f73849cd2', 'task', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'queue', 0, <time-16>.437145, <time-16>.6618786, 'read', '', '', 'started', NULL, 0, 0.0, 0, 0, '', 'optional', 0, NULL, 'It is a task for you: end it with session_report.', '{"task": "t5"}', 'Task t5: Stuck

请完成。');
INSERT INTO messages VALUES (31, 'm1a2d6f76ec155a53c27b963', 'notice', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'steer', 0, <time-16>.674, <time-16>.8346488, 'read', '', '', 'started', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Your task t5 "Stuck" has no report yet. Finish it (session_board task_id="t5" has its text) and call session_report, with blocked if you are waiting. Without a report, it fails.');
INSERT INTO messages VALUES (32, 'm1a2d6f76f66deeb7d8f4ae0', 'report', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 0, <time-16>.8620095, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 1, 0, 'm1a2d6f76dbdb63f73849cd2', 'optional', 0, NULL, 'It reports on a task: answer with session_send_message to that id, or use session_cancel.', '{"task": "t5"}', 'Task t5 "Stuck" blocked: 需要密钥。');
INSERT INTO messages VALUES (33, 'm1a2d6f76f92b326dd9bf0c9', 'task', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'queue', 0, <time-16>.9056008, <time-15>.0964503, 'read', '', '', 'started', NULL, 0, 0.0, 0, 0, '', 'optional', 1, NULL, 'It is a task for you: end it with session_report.', '{"task": "t6"}', 'Task t6: 登录接口

请完成。');
INSERT INTO messages VALUES (34, 'm1a2d6f770890ab042a4a1ea', 'task', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'queue', 0, <time-15>.153163, NULL, 'held', 'rights', 'the recipient has wider permissions than the sender', 'held', NULL, 0, 0.0, 0, 0, '', 'optional', 0, NULL, 'It is a task for you: end it with session_report.', '{"task": "t9"}', 'Task t9: Deploy

请完成。');
INSERT INTO messages VALUES (35, 'm1a2d6f7709fec6a4346487b', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'steer', 1, <time-15>.1753492, NULL, 'held', 'rights', 'the recipient has wider permissions than the sender', 'held', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -9151366384460346162, '', NULL, 'held: for rights 权限');
INSERT INTO messages VALUES (36, 'm1a2d6f770b825445da086c3', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'steer', 1, <time-15>.2002902, NULL, 'held', 'rights', 'the recipient has wider permissions than the sender', 'held', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -3764807020111806776, '', NULL, 'held: behind it');
INSERT INTO messages VALUES (37, 'm1a2d6f770e2e144c9f1e215', 'message', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 1, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'steer', 1, <time-15>.2428167, NULL, 'held', 'rights', 'the recipient has wider permissions than the sender', 'held', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, 4401889265688689834, '', NULL, 'held: to be refused');
INSERT INTO messages VALUES (38, 'm1a2d6f7710692a4afedbb40', 'create', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-86df2c57-8886-4dcf-b5a2-7aba9f6515f9', 'steer', 1, <time-15>.2785716, NULL, 'held', 'new_workspace', 'it opens a session in a folder that is not a workspace yet', 'held', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -3038534662900252398, '', NULL, 'held: a new workspace');
INSERT INTO messages VALUES (39, 'm1a2d6f7712eb3ad7c02a690', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-15>.318641, <time-15>.5002608, 'read', '', '', 'resumed', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, 7304839583596669186, '', NULL, 'read: its turn is in progress');
INSERT INTO messages VALUES (40, 'm1a2d6f771f8b70c04da829b', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-15>.5200782, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -5936238145599734621, '', NULL, 'delivered: 第一');
INSERT INTO messages VALUES (41, 'm1a2d6f77212ababafdcb5a1', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-15>.5461369, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -2426442561190358073, '', NULL, 'delivered: 第二');
INSERT INTO messages VALUES (42, 'm1a2d6f772332ba0d66c830d', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'queue', 1, <time-15>.5794857, NULL, 'delivered', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -819243385411007356, '', NULL, 'delivered: for a later turn');
INSERT INTO messages VALUES (43, 'm1a2d6f7724d55e84ce84c7e', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-15>.6056721, <time-15>.6374264, 'failed', 'removed', 'a person removed it', 'steered', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, 4934835578315093679, '', NULL, 'failed: removed');
INSERT INTO messages VALUES (44, 'm1a2d6f7724d55e84ce84c7e.failed', 'notice', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'Busy', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-15>.6375675, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Your message "failed: removed" to "Busy" (session-f14e38f9-5e8c-4e73-966a-ac499500a98c) will never be read: a person removed it.');
INSERT INTO messages VALUES (45, 'm1a2d6f7727df3a5371953d8', 'ask', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-15>.6535466, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 1, NULL, 'awaited', 0, 4904496469564502536, 'It awaits your answer. Reply with session_send_message to that id, or your last words this turn may be sent.', NULL, 'delivered: 几点？');
INSERT INTO messages VALUES (46, 'm1a2d6f7766ec0c4747873aa', 'verify', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-14>.6626756, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 1, '', 'optional', 0, 8305658062998001566, 'Check this claim yourself, taking nothing on trust, then call session_verdict with request_id v0a791d64c5.', '{"request_id": "v0a791d64c5"}', 'Claim: The index is used.');
INSERT INTO messages VALUES (47, 'm1a2d6f7963c97a40486f8b4', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-a2907da1-5542-4dc7-bf26-416aaa71b0ac', 'steer', 1, <time-6>.8048947, NULL, 'queued', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, 952087418951342144, '', NULL, 'queued: 排队');
INSERT INTO messages VALUES (48, 'm1a2d6f79669417efa683041', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-779d1627-005f-4e85-819f-72529ee7f3d4', 'steer', 1, <time-6>.8492744, <time-5>.1106014, 'read', '', '', 'resumed', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, -2528758031700511269, '', NULL, 'read: its turn stalled');
INSERT INTO messages VALUES (49, 'm1a2d6f79669417efa683041.stalled', 'notice', 'session-779d1627-005f-4e85-819f-72529ee7f3d4', 'Expert', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'steer', 2, <time-5>.1404688, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'The turn started by your message "read: its turn stalled" to "Expert" (session-779d1627-005f-4e85-819f-72529ee7f3d4) is waiting for a person to answer an approval or a question there. Tell the user.');
INSERT INTO messages VALUES (50, 'm1a2d6f79669417efa683041.ended', 'notice', 'session-779d1627-005f-4e85-819f-72529ee7f3d4', 'Expert', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'context', 2, <time-5>.156, NULL, 'parked', 'context', 'it was sent as context', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'The turn started by your message "read: its turn stalled" to "Expert" (session-779d1627-005f-4e85-819f-72529ee7f3d4) was stopped by a person. Leave it stopped.');
INSERT INTO messages VALUES (51, 'm1a2d6f79960dfecea0fd849', 'ask', 'session-27cb4cdc-8941-4e33-949c-b2558cbbff61', 'Asker', 1, 'session-779d1627-005f-4e85-819f-72529ee7f3d4', 'steer', 1, <time-5>.6087928, <time-5>.722652, 'read', '', '', 'started', NULL, 0, 0.0, 0, 1, NULL, 'awaited', 2, -7694079476388972483, 'It awaits your answer. Reply with session_send_message to that id, or your last words this turn may be sent.', NULL, 'read: 哪个端口？');
INSERT INTO messages VALUES (52, 'm1a2d6f79a13d2b79345fb9d', 'ping', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, '30907055-0a3c-41fb-ad09-af89b4ea099f', 'steer', 1, <time-5>.7878554, <time-4>.0805948, 'read', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, -2103204339402691463, '', NULL, 'hub: taken');
INSERT INTO messages VALUES (53, 'm1a2d6f79b4dc588285ee937', 'ping', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, '30907055-0a3c-41fb-ad09-af89b4ea099f', 'steer', 1, <time-4>.1014414, NULL, 'delivered', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -17506501669847630, '', NULL, 'hub: posted 已发出');
INSERT INTO messages VALUES (54, 'hapi-3a8da691-339f-41b6-9113-40936622e930', 'ping', 'hapi-hub', 'HAPI hub', 3, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'steer', 2, <time-4>.154814, <time-4>.2710836, 'read', '', '', 'started', NULL, 0, 0.0, 0, 0, NULL, 'optional', 1, -4520885555140812691, 'The hub names no sender: if the text gives a session id, reply there with ping_peer.', NULL, 'from the hub: read');
INSERT INTO messages VALUES (55, 'hapi-0b4a8909-1856-4b21-b1c3-043e9f3c240d', 'ping', 'hapi-hub', 'HAPI hub', 3, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 2, <time-4>.2994037, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, NULL, 'optional', 0, -4883311432451718641, 'The hub names no sender: if the text gives a session id, reply there with ping_peer.', NULL, 'from the hub: delivered');
INSERT INTO messages VALUES (56, 'm1a2d6f79c3ef614189f3bcf', 'ping', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, '30907055-0a3c-41fb-ad09-af89b4ea099f', 'steer', 1, <time-4>.3429794, NULL, 'queued', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -1075844639241891010, '', NULL, 'hub: not posted');
INSERT INTO messages VALUES (57, 'm1a2d6f79d956e656db6fd79', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 'steer', 1, <time-4>.6852582, <time-4>.7123988, 'read', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 1, -8353617167364133112, '', NULL, 'to the peer: read');
INSERT INTO messages VALUES (58, 'm1a2d6f79dbd6019a75404de', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-7aabe186-24ae-4f34-8d9d-580b8954e682@peer', 'steer', 1, <time-4>.7258008, NULL, 'delivered', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -6744422750645091152, '', NULL, 'to the peer: held there');
INSERT INTO messages VALUES (59, 'm1a2d6f79dbd6019a75404de.held', 'notice', 'session-7aabe186-24ae-4f34-8d9d-580b8954e682@peer', 'Guarded', 0, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'context', 1, <time-4>.7452672, NULL, 'parked', 'context', 'it was sent as context', 'queued', NULL, 0, 0.0, 0, 0, NULL, 'none', 0, NULL, '', NULL, 'Your message to "Guarded" (session-7aabe186-24ae-4f34-8d9d-580b8954e682@peer) is held until a person on that machine allows it.');
INSERT INTO messages VALUES (60, 'n1798902881749549@peer', 'message', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', '远程', 1, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'steer', 1, <time-4>.7625964, NULL, 'held', 'rights', 'the recipient has wider permissions than the sender', 'held', NULL, 0, 0.0, 0, 0, '', 'optional', 0, -3129872246423276176, '', NULL, 'from the peer: held');
INSERT INTO messages VALUES (61, 'n1798902881762210@peer', 'message', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', '远程', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-4>.7694128, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, '', 'optional', 0, 7886397898312972383, '', NULL, 'from the peer: 第0条');
INSERT INTO messages VALUES (62, 'n1798902881776756@peer', 'message', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', '远程', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-4>.7841709, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, '', 'optional', 0, 5837175799309922148, '', NULL, 'from the peer: 第1条');
INSERT INTO messages VALUES (63, 'n1798902881792912@peer', 'message', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', '远程', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-4>.8087816, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, '', 'optional', 0, -2404639890252197560, '', NULL, 'from the peer: 第2条');
INSERT INTO messages VALUES (64, 'n1798902881827956@peer', 'message', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', '远程', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-4>.8378649, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, '', 'optional', 0, 8090752152898919369, '', NULL, 'from the peer: 第3条');
INSERT INTO messages VALUES (65, 'n1798902881869921@peer', 'message', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', '远程', 1, 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'steer', 1, <time-4>.8769584, NULL, 'delivered', '', '', 'steered', NULL, 0, 0.0, 0, 0, '', 'optional', 0, -6699106447040813230, '', NULL, 'from the peer: 第4条');
INSERT INTO messages VALUES (66, 'm1a2d6f79f1010650aa63beb', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 'steer', 1, <time-3>.0648448, NULL, 'delivered', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -8571461655518998563, '', NULL, 'to the peer: read, and not confirmed');
INSERT INTO messages VALUES (67, 'm1a2d6f7a1b7ef30d0658747', 'message', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 1, 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 'steer', 1, <time-3>.7430236, NULL, 'delivered', '', '', 'queued', NULL, 0, 0.0, 0, 1, NULL, 'optional', 0, -1172451874046414962, '', NULL, 'to the peer: 未发出');
CREATE TABLE claims (
            id INTEGER PRIMARY KEY AUTOINCREMENT, holder TEXT NOT NULL, place TEXT NOT NULL,
            key TEXT NOT NULL, name TEXT NOT NULL, topic INTEGER NOT NULL, intent TEXT NOT NULL, expires REAL NOT NULL,
            UNIQUE (holder, key)
        );
INSERT INTO claims VALUES (1, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', '<root>/home/work/main', '<root>/home/work/main/api/', 'api', 0, '重写登录', <time+35983>.3559012);
INSERT INTO claims VALUES (2, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', '<root>/home/work/main', '["<root>/home/work/main", "发布"]', '发布', 1, '', <time+35983>.3636248);
CREATE TABLE claim_waiters (
            session TEXT NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL, topic INTEGER NOT NULL, hop INTEGER NOT NULL,
            PRIMARY KEY (session, key)
        ) WITHOUT ROWID;
INSERT INTO claim_waiters VALUES ('session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', '<root>/home/work/main/api/login.py/', 'api/login.py', 0, 0);
CREATE TABLE statuses (
            session TEXT PRIMARY KEY, place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL,
            blocked_on TEXT, at REAL NOT NULL
        ) WITHOUT ROWID;
INSERT INTO statuses VALUES ('session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', '<root>/home/work/main', 'blocked', 'Needs the API', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', <time-17>.4531932);
INSERT INTO statuses VALUES ('session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', '<root>/home/work/main', 'working', '正在写接口', NULL, <time-17>.4307845);
CREATE TABLE verifications (
            id TEXT PRIMARY KEY, message TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
            asker TEXT NOT NULL, verifier TEXT NOT NULL, claim TEXT NOT NULL, verdict TEXT
        );
INSERT INTO verifications VALUES ('v6eadf956a8', 'm1a2d6f76a5c5e624b517fe3', 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'The cache is safe.', NULL);
INSERT INTO verifications VALUES ('v1f81f034e0', 'm1a2d6f76b842d3f381fffb2', 'session-104bf251-b993-4f7a-b616-73e844f307d3', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 'All tests pass.', 'refuted');
INSERT INTO verifications VALUES ('v0a791d64c5', 'm1a2d6f7766ec0c4747873aa', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 'The index is used.', NULL);
CREATE TABLE decisions (
            place TEXT NOT NULL, number INTEGER NOT NULL, author TEXT NOT NULL, author_title TEXT NOT NULL,
            statement TEXT NOT NULL, rationale TEXT NOT NULL, about TEXT NOT NULL, at REAL NOT NULL,
            supersedes INTEGER, superseded_by INTEGER, UNIQUE (place, number)
        );
INSERT INTO decisions VALUES ('<root>/home/work/main', 1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'Tokens last a day.', '', 'api', <time-17>.3459122, NULL, 2);
INSERT INTO decisions VALUES ('<root>/home/work/main', 2, 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', '令牌一小时后过期。', 'One leaked.', 'api', <time-17>.3500965, 1, NULL);
CREATE TABLE decision_keys (
            place TEXT NOT NULL, number INTEGER NOT NULL, key TEXT NOT NULL, in_force INTEGER NOT NULL,
            PRIMARY KEY (place, number, key)
        ) WITHOUT ROWID;
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, '', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, '', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'on <root>/home/work/main/api/', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'on <root>/home/work/main/api/', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'on ["<root>/home/work/main", "api"]', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'on ["<root>/home/work/main", "api"]', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'within /', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'within /', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'within <parent>/', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'within <parent>/', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'within <root>/', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'within <root>/', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'within <root>/home/', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'within <root>/home/', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'within <root>/home/work/', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'within <root>/home/work/', 1);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 1, 'within <root>/home/work/main/', 0);
INSERT INTO decision_keys VALUES ('<root>/home/work/main', 2, 'within <root>/home/work/main/', 1);
CREATE TABLE coordination_tally (
            hour INTEGER NOT NULL, event TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (hour, event)
        ) WITHOUT ROWID;
INSERT INTO coordination_tally VALUES (<hour>, 'collisions', 2);
INSERT INTO coordination_tally VALUES (<hour>, 'refutations', 1);
INSERT INTO coordination_tally VALUES (<hour>, 'turns', 15);
CREATE TABLE handoff_waits (
            call TEXT PRIMARY KEY, waiter TEXT NOT NULL, ask TEXT NOT NULL, until REAL NOT NULL,
            process TEXT NOT NULL REFERENCES processes ON DELETE CASCADE
        );
INSERT INTO handoff_waits VALUES ('bbfa4c055cbe7195', 'session-27cb4cdc-8941-4e33-949c-b2558cbbff61', 'm1a2d6f79960dfecea0fd849', <time+1795>.6085465, 'fc39dd4c81d1');
CREATE TABLE handoff_open (ask TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO handoff_open VALUES ('m1a2d6f762d1e637e9139e50');
INSERT INTO handoff_open VALUES ('m1a2d6f7727df3a5371953d8');
INSERT INTO handoff_open VALUES ('m1a2d6f79960dfecea0fd849');
CREATE TABLE hapi_published (id TEXT PRIMARY KEY, session TEXT NOT NULL, live INTEGER NOT NULL,
            seq INTEGER NOT NULL DEFAULT 0, at REAL NOT NULL DEFAULT 0);
INSERT INTO hapi_published VALUES ('4fee7b80-4873-573a-a809-f4ae4397280d', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 1, 1, <time-4>.148);
INSERT INTO hapi_published VALUES ('693ae3b4-a26d-5117-8f2c-d7360ec51d9d', 'session-104bf251-b993-4f7a-b616-73e844f307d3', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('69ef8064-6287-5a9f-be91-fd31f097d164', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('88f46626-4239-5ecc-8a19-a933bff07749', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', 1, 1, <time-4>.289);
INSERT INTO hapi_published VALUES ('e57ec1e7-afcb-5ee8-9cc2-832617371778', 'session-83b07152-631f-4417-8ef2-77b706dbb71b', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('0889b356-7651-5b66-9492-01bc69649016', 'session-27cb4cdc-8941-4e33-949c-b2558cbbff61', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('70dd3363-8419-5c78-beb9-a46b10bb15b2', 'session-779d1627-005f-4e85-819f-72529ee7f3d4', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('c94a99da-fe59-5af2-b6eb-24bf319a4a9b', 'session-a2907da1-5542-4dc7-bf26-416aaa71b0ac', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('a17a30ff-9f6f-51df-b896-313956828df0', 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 1, 0, 0.0);
INSERT INTO hapi_published VALUES ('be77c1ef-5fc2-52f4-ac5b-bb5f212a6401', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 1, 0, 0.0);
CREATE TABLE hapi_moved (id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
            successor TEXT NOT NULL);
CREATE TABLE hapi_hops (session TEXT PRIMARY KEY, hop INTEGER NOT NULL, at REAL NOT NULL);
INSERT INTO hapi_hops VALUES ('session-104bf251-b993-4f7a-b616-73e844f307d3', 1, <time-4>.116832);
CREATE TABLE hapi_leases (name TEXT PRIMARY KEY, owner TEXT NOT NULL REFERENCES processes ON DELETE CASCADE);
INSERT INTO hapi_leases VALUES ('publisher', 'fc39dd4c81d1');
CREATE TABLE nats_home (
            store TEXT NOT NULL, last_letter INTEGER NOT NULL, process TEXT REFERENCES processes ON DELETE SET NULL,
            connected INTEGER NOT NULL, problem TEXT NOT NULL
        );
INSERT INTO nats_home VALUES ('33ff8c6d69b0eca4', 1798902882744906, 'fc39dd4c81d1', 0, '[nats_unreachable] <nats> does not answer. Check the address, that the server runs, and whether it wants a certFile.');
CREATE TABLE nats_machines (
            name TEXT PRIMARY KEY, heard_at REAL NOT NULL, store TEXT,
            online INTEGER NOT NULL DEFAULT 0, taken INTEGER NOT NULL DEFAULT 0
        );
INSERT INTO nats_machines VALUES ('peer', <time-3>.0140543, '475cb0ccb2b5df0a', 0, 1798902881881311);
CREATE TABLE nats_sessions (
            id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, machine TEXT NOT NULL,
            shown INTEGER NOT NULL, alias TEXT NOT NULL, folded TEXT NOT NULL
        );
INSERT INTO nats_sessions VALUES ('session-7aabe186-24ae-4f34-8d9d-580b8954e682@peer', 'peer', 1, '', '');
INSERT INTO nats_sessions VALUES ('session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 'peer', 1, '', '');
CREATE TABLE nats_letters (
            number INTEGER PRIMARY KEY, machine TEXT NOT NULL REFERENCES nats_machines ON DELETE CASCADE,
            letter BLOB NOT NULL
        );
INSERT INTO nats_letters VALUES (1798902882069263, 'peer', CAST('{"type":"mail","sender":{"id":"session-104bf251-b993-4f7a-b616-73e844f307d3","title":"组长","workspace":"<root>/home/work/main","status":"offline","active_at":0,"alias":""},"rights":1,"recipient":"session-7fe34754-33b2-42e3-956a-a76eb03541d9","kind":"message","hint":"","delivery":"steer","hop":1,"created":<time-3>,"answers":0,"body":"to the peer: read, and not confirmed","reply":"optional"}' AS BLOB));
INSERT INTO nats_letters VALUES (1798902882744906, 'peer', CAST('{"type":"mail","sender":{"id":"session-104bf251-b993-4f7a-b616-73e844f307d3","title":"组长","workspace":"<root>/home/work/main","status":"offline","active_at":0,"alias":""},"rights":1,"recipient":"session-7fe34754-33b2-42e3-956a-a76eb03541d9","kind":"message","hint":"","delivery":"steer","hop":1,"created":<time-3>,"answers":0,"body":"to the peer: 未发出","reply":"optional"}' AS BLOB));
CREATE TABLE nats_departures (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE REFERENCES messages (id) ON DELETE CASCADE,
            machine TEXT NOT NULL, recipient TEXT NOT NULL, open INTEGER NOT NULL
        );
INSERT INTO nats_departures VALUES (1798902881686672, 'm1a2d6f79d956e656db6fd79', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 0);
INSERT INTO nats_departures VALUES (1798902881729322, 'm1a2d6f79dbd6019a75404de', 'peer', 'session-7aabe186-24ae-4f34-8d9d-580b8954e682@peer', 1);
INSERT INTO nats_departures VALUES (1798902882069263, 'm1a2d6f79f1010650aa63beb', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 1);
INSERT INTO nats_departures VALUES (1798902882744906, 'm1a2d6f7a1b7ef30d0658747', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9@peer', 1);
CREATE TABLE nats_arrivals (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, machine TEXT NOT NULL,
            sender TEXT NOT NULL, recipient TEXT NOT NULL, mail BLOB
        );
INSERT INTO nats_arrivals VALUES (1, 'n1798902881749549@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', NULL);
INSERT INTO nats_arrivals VALUES (2, 'n1798902881762210@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', NULL);
INSERT INTO nats_arrivals VALUES (3, 'n1798902881776756@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', NULL);
INSERT INTO nats_arrivals VALUES (4, 'n1798902881792912@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', NULL);
INSERT INTO nats_arrivals VALUES (5, 'n1798902881827956@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', NULL);
INSERT INTO nats_arrivals VALUES (6, 'n1798902881869921@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', NULL);
INSERT INTO nats_arrivals VALUES (7, 'n1798902881881311@peer', 'peer', 'session-7fe34754-33b2-42e3-956a-a76eb03541d9', 'session-f14e38f9-5e8c-4e73-966a-ac499500a98c', CAST('{"type":"mail","sender":{"id":"session-7fe34754-33b2-42e3-956a-a76eb03541d9","title":"远程","workspace":"<root>/peer/work/main","status":"offline","active_at":0,"alias":""},"rights":1,"recipient":"session-f14e38f9-5e8c-4e73-966a-ac499500a98c","kind":"message","hint":"","delivery":"steer","hop":1,"created":<time-4>,"answers":0,"body":"from the peer: 第5条","reply":"optional"}' AS BLOB));
CREATE TABLE tasks (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, title TEXT NOT NULL,
            dispatcher TEXT NOT NULL, dispatcher_title TEXT NOT NULL,
            assignee TEXT NOT NULL, assignee_title TEXT NOT NULL, hop INTEGER NOT NULL,
            created REAL NOT NULL, updated REAL NOT NULL, started REAL, settled REAL,
            state TEXT NOT NULL, cause TEXT NOT NULL, detail TEXT NOT NULL, approval TEXT NOT NULL,
            approved REAL, active INTEGER NOT NULL, relay TEXT, reminder TEXT, report TEXT, withheld INTEGER NOT NULL,
            reminded INTEGER NOT NULL, interruptions INTEGER NOT NULL, blocks INTEGER NOT NULL,
            last_words TEXT NOT NULL, summary TEXT NOT NULL, message TEXT NOT NULL
        );
INSERT INTO tasks VALUES (1, 't1', 'Filed', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'Worker', 0, <time-31>.7108028, <time-31>.833423, <time-31>.817319, <time-31>.833649, 'done', '', '', '', NULL, 0, 'm1a2d6f7343c00337202d908', NULL, NULL, 0, 0, 0, 0, '', 'Kept for the inbox. 已归档。', '请完成。');
INSERT INTO tasks VALUES (2, 't2', 'Doomed', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'Worker', 0, <time-16>.0519059, <time-16>.3236017, <time-16>.2881763, <time-16>.3238587, 'failed', '', '', '', NULL, 0, 'm1a2d6f76c3c199a9f380a99', NULL, 'm1a2d6f76d4cd4133a529e02', 0, 0, 0, 0, '', 'The disk is full.', '请完成。');
INSERT INTO tasks VALUES (3, 't3', 'Orphan', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 0, <time-16>.3099418, <time-16>.3236017, NULL, NULL, 'blocked', 'needs', 't2', '', NULL, 0, NULL, NULL, NULL, 0, 0, 0, 0, '', '', '请完成。');
INSERT INTO tasks VALUES (4, 't4', 'Dropped', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'Worker', 0, <time-16>.340041, <time-16>.3650851, NULL, <time-16>.3651152, 'cancelled', 'by_dispatcher', '', '', NULL, 0, 'm1a2d6f76d5c4190081fe37b', NULL, NULL, 0, 0, 0, 0, '', '', '请完成。');
INSERT INTO tasks VALUES (5, 't5', 'Stuck', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', '审阅者', 0, <time-16>.437145, <time-16>.8620095, <time-16>.6619678, NULL, 'blocked', '', '', '', NULL, 1, 'm1a2d6f76dbdb63f73849cd2', 'm1a2d6f76ec155a53c27b963', 'm1a2d6f76f66deeb7d8f4ae0', 0, 0, 0, 1, 'ok', '需要密钥。', '请完成。');
INSERT INTO tasks VALUES (6, 't6', '登录接口', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'Worker', 0, <time-16>.9056008, <time-15>.0965312, <time-15>.0965312, NULL, 'running', '', '', '', NULL, 1, 'm1a2d6f76f92b326dd9bf0c9', NULL, NULL, 0, 0, 0, 0, '', '', '请完成。');
INSERT INTO tasks VALUES (7, 't7', 'Next', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 'Worker', 0, <time-15>.1180134, <time-15>.1180134, NULL, NULL, 'queued', '', '', '', NULL, 0, NULL, NULL, NULL, 0, 0, 0, 0, '', '', '请完成。');
INSERT INTO tasks VALUES (8, 't8', 'Afterwards', 'session-104bf251-b993-4f7a-b616-73e844f307d3', '组长', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 0, <time-15>.133121, <time-15>.133121, NULL, NULL, 'queued', '', '', '', NULL, 0, NULL, NULL, NULL, 0, 0, 0, 0, '', '', '请完成。');
INSERT INTO tasks VALUES (9, 't9', 'Deploy', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'Reader', 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 'Wide', 0, <time-15>.153163, <time-15>.153163, NULL, NULL, 'awaiting-approval', 'held', 'the recipient has wider permissions than the sender', 'needed', NULL, 0, 'm1a2d6f770890ab042a4a1ea', NULL, NULL, 0, 0, 0, 0, '', '', '请完成。');
CREATE TABLE task_needs (
            task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
            needs TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE, UNIQUE (task, needs)
        );
INSERT INTO task_needs VALUES ('t3', 't2');
INSERT INTO task_needs VALUES ('t8', 't6');
CREATE TABLE task_events (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
            at REAL NOT NULL, state TEXT NOT NULL
        );
INSERT INTO task_events VALUES (1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't1', <time-31>.7112358, 'queued');
INSERT INTO task_events VALUES (2, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't1', <time-31>.7112358, 'queued');
INSERT INTO task_events VALUES (3, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't1', <time-31>.817446, 'running');
INSERT INTO task_events VALUES (4, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't1', <time-31>.817446, 'running');
INSERT INTO task_events VALUES (5, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't1', <time-31>.833752, 'done');
INSERT INTO task_events VALUES (6, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't1', <time-31>.833752, 'done');
INSERT INTO task_events VALUES (7, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't2', <time-16>.052278, 'queued');
INSERT INTO task_events VALUES (8, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't2', <time-16>.052278, 'queued');
INSERT INTO task_events VALUES (9, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't2', <time-16>.2882807, 'running');
INSERT INTO task_events VALUES (10, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't2', <time-16>.2882807, 'running');
INSERT INTO task_events VALUES (11, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't3', <time-16>.3101943, 'queued');
INSERT INTO task_events VALUES (12, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 't3', <time-16>.3101943, 'queued');
INSERT INTO task_events VALUES (13, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't2', <time-16>.3239496, 'failed');
INSERT INTO task_events VALUES (14, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't2', <time-16>.3239496, 'failed');
INSERT INTO task_events VALUES (15, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't3', <time-16>.3248444, 'blocked');
INSERT INTO task_events VALUES (16, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 't3', <time-16>.3248444, 'blocked');
INSERT INTO task_events VALUES (17, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't4', <time-16>.3401859, 'queued');
INSERT INTO task_events VALUES (18, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't4', <time-16>.3401859, 'queued');
INSERT INTO task_events VALUES (19, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't4', <time-16>.365173, 'cancelled');
INSERT INTO task_events VALUES (20, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't4', <time-16>.365173, 'cancelled');
INSERT INTO task_events VALUES (21, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't5', <time-16>.4373257, 'queued');
INSERT INTO task_events VALUES (22, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 't5', <time-16>.4373257, 'queued');
INSERT INTO task_events VALUES (23, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't5', <time-16>.662033, 'running');
INSERT INTO task_events VALUES (24, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 't5', <time-16>.662033, 'running');
INSERT INTO task_events VALUES (25, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't5', <time-16>.862331, 'blocked');
INSERT INTO task_events VALUES (26, 'session-5c9fda08-7f14-4938-81e0-e3bbec9a3eb1', 't5', <time-16>.862331, 'blocked');
INSERT INTO task_events VALUES (27, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't6', <time-16>.9057589, 'queued');
INSERT INTO task_events VALUES (28, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't6', <time-16>.9057589, 'queued');
INSERT INTO task_events VALUES (29, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't6', <time-15>.0965943, 'running');
INSERT INTO task_events VALUES (30, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't6', <time-15>.0965943, 'running');
INSERT INTO task_events VALUES (31, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't7', <time-15>.1182072, 'queued');
INSERT INTO task_events VALUES (32, 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', 't7', <time-15>.1182072, 'queued');
INSERT INTO task_events VALUES (33, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't8', <time-15>.133328, 'queued');
INSERT INTO task_events VALUES (34, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 't8', <time-15>.133328, 'queued');
INSERT INTO task_events VALUES (35, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 't9', <time-15>.1533284, 'queued');
INSERT INTO task_events VALUES (36, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 't9', <time-15>.1533284, 'queued');
INSERT INTO task_events VALUES (37, 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 't9', <time-15>.15421, 'awaiting-approval');
INSERT INTO task_events VALUES (38, 'session-b07d617a-d701-417c-b1c2-479c1ea1efdd', 't9', <time-15>.15421, 'awaiting-approval');
CREATE TABLE task_inbox (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks (id), text TEXT NOT NULL
        );
INSERT INTO task_inbox VALUES (1, 'session-104bf251-b993-4f7a-b616-73e844f307d3', 't1', 'Task t1 "Filed" done, from "Worker" (session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb): "Kept for the inbox. 已归档。"');
CREATE TABLE team_cards (
            session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, folded_alias TEXT UNIQUE,
            alias TEXT NOT NULL, role TEXT NOT NULL, owns TEXT NOT NULL, groups TEXT NOT NULL, words TEXT NOT NULL
        );
INSERT INTO team_cards VALUES ('session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb', '后端', '后端', 'Builds the API', '["api"]', '["\u670d\u52a1"]', '@后端
builds the api
api
#服务');
INSERT INTO team_cards VALUES ('session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d', 'docs', 'docs', '', '[]', '["\u670d\u52a1"]', '@docs
#服务');
CREATE TABLE team_members (
            folded_group TEXT, session TEXT REFERENCES team_cards ON DELETE CASCADE, PRIMARY KEY (folded_group, session)
        ) WITHOUT ROWID;
INSERT INTO team_members VALUES ('服务', 'session-cf4b5399-1eb1-412b-aafa-e665d8aa8b3d');
INSERT INTO team_members VALUES ('服务', 'session-f64fd032-1e0c-4eaf-a7fa-bb9c60708eeb');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('tasks', 9);
INSERT INTO sqlite_sequence VALUES ('claims', 4);
CREATE INDEX sessions_by_title ON sessions (folded);
CREATE INDEX sessions_recent ON sessions (active_at) WHERE listed;
CREATE INDEX sessions_recent_here ON sessions (place, active_at) WHERE listed;
CREATE INDEX sessions_owned ON sessions (owner) WHERE owner IS NOT NULL;
CREATE INDEX sessions_waiting ON sessions (active_at) WHERE status = 'waiting';
CREATE INDEX sessions_opened ON sessions (root, opened_at) WHERE root IS NOT NULL;
CREATE INDEX sessions_mid_turn ON sessions (id) WHERE reading IS NOT NULL;
CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN INSERT INTO places SELECT new.place, 1 WHERE new.listed ON CONFLICT DO UPDATE SET listed = listed + 1; END;
CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN UPDATE places SET listed = listed - 1 WHERE place = old.place AND old.listed; END;
CREATE TRIGGER session_moved AFTER UPDATE OF place, subagent, blank, archived, opening ON sessions
            BEGIN UPDATE places SET listed = listed - 1 WHERE place = old.place AND old.listed; INSERT INTO places SELECT new.place, 1 WHERE new.listed ON CONFLICT DO UPDATE SET listed = listed + 1; END;
CREATE TRIGGER process_gone BEFORE DELETE ON processes
            BEGIN UPDATE sessions SET status = 'stored' WHERE owner = old.id AND machine IS NULL; END;
CREATE INDEX messages_to ON messages (recipient);
CREATE INDEX messages_from ON messages (sender);
CREATE INDEX messages_between ON messages (sender, recipient, created, digest) WHERE digest IS NOT NULL;
CREATE INDEX messages_unread ON messages (recipient, state, sender) WHERE settled IS NULL;
CREATE INDEX messages_unanswered ON messages (recipient, sender, unanswered) WHERE unanswered;
CREATE INDEX messages_unanswered_to ON messages (recipient, unanswered) WHERE unanswered;
CREATE INDEX messages_held ON messages (sender, recipient) WHERE state = 'held';
CREATE INDEX claims_by_key ON claims (key);
CREATE INDEX claims_by_place ON claims (place);
CREATE INDEX claims_by_expiry ON claims (topic, expires);
CREATE INDEX claim_waiters_by_key ON claim_waiters (key);
CREATE INDEX statuses_blocked_on ON statuses (blocked_on, at) WHERE blocked_on IS NOT NULL;
CREATE INDEX statuses_blocked_in ON statuses (place, at) WHERE state = 'blocked';
CREATE INDEX verifications_by_message ON verifications (message);
CREATE INDEX verifications_open ON verifications (verifier) WHERE verdict IS NULL;
CREATE INDEX decision_keys_by_key ON decision_keys (place, key, in_force, number);
CREATE INDEX handoff_waits_of ON handoff_waits (waiter);
CREATE INDEX hapi_live ON hapi_published (id) WHERE live;
CREATE INDEX hapi_hops_recent ON hapi_hops (at);
CREATE INDEX nats_sessions_of ON nats_sessions (machine, shown);
CREATE INDEX nats_aliases ON nats_sessions (folded) WHERE folded != '';
CREATE TRIGGER nats_abandoned AFTER UPDATE OF process ON nats_home WHEN new.process IS NULL BEGIN
            UPDATE nats_home SET connected = 0, problem = '';
            UPDATE nats_machines SET online = 0;
            UPDATE sessions SET status = 'offline', blank = 1 WHERE id IN (SELECT id FROM nats_sessions WHERE shown);
        END;
CREATE TRIGGER nats_adopted AFTER UPDATE OF process ON nats_home WHEN new.process IS NOT NULL BEGIN
            UPDATE sessions SET blank = 0 WHERE id IN (SELECT id FROM nats_sessions WHERE shown);
        END;
CREATE INDEX nats_letters_to ON nats_letters (machine);
CREATE INDEX nats_departures_open ON nats_departures (recipient) WHERE open;
CREATE INDEX nats_arrivals_waiting ON nats_arrivals (machine, sender, recipient) WHERE mail IS NOT NULL;
CREATE UNIQUE INDEX tasks_one_at_a_time ON tasks (assignee) WHERE active;
CREATE INDEX tasks_to ON tasks (assignee, settled);
CREATE INDEX tasks_from ON tasks (dispatcher, settled);
CREATE INDEX tasks_dispatched ON tasks (dispatcher, created);
CREATE INDEX tasks_withheld ON tasks (report) WHERE withheld AND report NOT NULL;
CREATE INDEX tasks_settled ON tasks (settled);
CREATE INDEX task_needed_by ON task_needs (needs);
CREATE INDEX task_events_for ON task_events (session);
CREATE INDEX task_events_of ON task_events (task);
CREATE INDEX task_inbox_for ON task_inbox (session);
CREATE INDEX task_inbox_of ON task_inbox (task);
CREATE INDEX team_members_of ON team_members (session);
