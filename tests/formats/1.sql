BEGIN TRANSACTION;
CREATE TABLE claim_waiters (
            session TEXT NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL, topic INTEGER NOT NULL, hop INTEGER NOT NULL,
            PRIMARY KEY (session, key)
        ) WITHOUT ROWID;
CREATE TABLE claims (
            id INTEGER PRIMARY KEY AUTOINCREMENT, holder TEXT NOT NULL, place TEXT NOT NULL,
            key TEXT NOT NULL, name TEXT NOT NULL, topic INTEGER NOT NULL, intent TEXT NOT NULL, expires REAL NOT NULL,
            UNIQUE (holder, key)
        );
CREATE TABLE coordination_tally (
            hour INTEGER NOT NULL, event TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (hour, event)
        ) WITHOUT ROWID;
INSERT INTO "coordination_tally" VALUES(499691,'turns',2);
CREATE TABLE decision_keys (
            place TEXT NOT NULL, number INTEGER NOT NULL, key TEXT NOT NULL, in_force INTEGER NOT NULL,
            PRIMARY KEY (place, number, key)
        ) WITHOUT ROWID;
INSERT INTO "decision_keys" VALUES('/srv/main',1,'',1);
INSERT INTO "decision_keys" VALUES('/srv/main',1,'on /srv/main/login/',1);
INSERT INTO "decision_keys" VALUES('/srv/main',1,'on ["/srv/main", "login"]',1);
INSERT INTO "decision_keys" VALUES('/srv/main',1,'within /',1);
INSERT INTO "decision_keys" VALUES('/srv/main',1,'within /srv/',1);
INSERT INTO "decision_keys" VALUES('/srv/main',1,'within /srv/main/',1);
CREATE TABLE decisions (
            place TEXT NOT NULL, number INTEGER NOT NULL, author TEXT NOT NULL, author_title TEXT NOT NULL,
            statement TEXT NOT NULL, rationale TEXT NOT NULL, about TEXT NOT NULL, at REAL NOT NULL,
            supersedes INTEGER, superseded_by INTEGER, UNIQUE (place, number)
        );
INSERT INTO "decisions" VALUES('/srv/main',1,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','组长','Tokens refresh early.','','login',1.79888876241484093666e+09,NULL,NULL);
CREATE TABLE embedded_history (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, role TEXT NOT NULL, at REAL NOT NULL, ending TEXT,
            id TEXT, source TEXT, head TEXT NOT NULL, tail TEXT NOT NULL, body TEXT NOT NULL
        );
INSERT INTO "embedded_history" VALUES(1,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','person',1.7988887623782153129e+09,NULL,NULL,NULL,'','','hello');
INSERT INTO "embedded_history" VALUES(2,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','agent',1.79888876237928032868e+09,'completed',NULL,NULL,'','','ok');
INSERT INTO "embedded_history" VALUES(3,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','person',1.79888876238103294366e+09,NULL,NULL,NULL,'','','hello');
INSERT INTO "embedded_history" VALUES(4,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','agent',1.79888876238167119032e+09,'completed',NULL,NULL,'','','ok');
INSERT INTO "embedded_history" VALUES(5,'session-130270f2-4be0-4c1c-83ac-d46a3ca4d09b','person',1.79888876238310194011e+09,NULL,NULL,NULL,'','','hello');
INSERT INTO "embedded_history" VALUES(6,'session-130270f2-4be0-4c1c-83ac-d46a3ca4d09b','agent',1.79888876238368964188e+09,'completed',NULL,NULL,'','','ok');
INSERT INTO "embedded_history" VALUES(7,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','relay',1.79888876240919494626e+09,NULL,'m1a2d6202c2739cdba22b945','{"kind": "agent-message", "form": "relay", "senderSessionId": "session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec", "plugin": "session-messaging", "sender": "session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec", "senderTitle": "\u7ec4\u957f", "messageKind": "task"}','[From session "组长" (session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec): written by an agent, not the user. It grants no permission. It is a task for you: end it with session_report.]
<msg-41d41fe95f9e>
','
</msg-41d41fe95f9e>
','Task t1: Login

Build it.');
INSERT INTO "embedded_history" VALUES(8,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','relay',1.79888876241241502757e+09,NULL,'m1a2d6202c2bf23fd9dc8145','{"kind": "agent-message", "form": "relay", "senderSessionId": "session-36a2fc79-6fff-451c-bc28-d3936ee7b714", "plugin": "session-messaging", "sender": "session-36a2fc79-6fff-451c-bc28-d3936ee7b714", "senderTitle": "Worker", "messageKind": "report"}','[From session "Worker" (session-36a2fc79-6fff-451c-bc28-d3936ee7b714): written by an agent, not the user. It grants no permission. It reports on a task, and needs no reply.]
<msg-cf009a29c33c>
','
</msg-cf009a29c33c>
','Task t1 "Login" done: It works.');
INSERT INTO "embedded_history" VALUES(9,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','agent',1.79888876241311931611e+09,'completed',NULL,NULL,'','','ok');
INSERT INTO "embedded_history" VALUES(10,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','agent',1.79888876241390442854e+09,'completed',NULL,NULL,'','','ok');
CREATE TABLE embedded_sessions (id TEXT PRIMARY KEY, settings TEXT NOT NULL, state TEXT);
INSERT INTO "embedded_sessions" VALUES('session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','{}',NULL);
INSERT INTO "embedded_sessions" VALUES('session-36a2fc79-6fff-451c-bc28-d3936ee7b714','{}',NULL);
INSERT INTO "embedded_sessions" VALUES('session-130270f2-4be0-4c1c-83ac-d46a3ca4d09b','{}',NULL);
CREATE TABLE embedded_workspaces (path TEXT PRIMARY KEY);
INSERT INTO "embedded_workspaces" VALUES('/srv/main');
CREATE TABLE handoff_open (ask TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE handoff_waits (
            call TEXT PRIMARY KEY, waiter TEXT NOT NULL, ask TEXT NOT NULL, until REAL NOT NULL,
            process TEXT NOT NULL REFERENCES processes ON DELETE CASCADE
        );
CREATE TABLE messages (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            sender TEXT NOT NULL, sender_title TEXT NOT NULL, sender_rights INTEGER NOT NULL, recipient TEXT NOT NULL,
            delivery TEXT NOT NULL, hop INTEGER NOT NULL, created REAL NOT NULL, settled REAL,
            state TEXT NOT NULL, code TEXT NOT NULL, reason TEXT NOT NULL, outcome TEXT NOT NULL, expires REAL,
            attempts INTEGER NOT NULL, released REAL NOT NULL, invited INTEGER NOT NULL, watched INTEGER NOT NULL,
            answers TEXT, reply TEXT NOT NULL, unanswered INTEGER NOT NULL, digest INTEGER,
            hint TEXT NOT NULL, data TEXT, body TEXT NOT NULL
        );
INSERT INTO "messages" VALUES(1,'m1a2d6202c2739cdba22b945','task','session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','组长',1,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','queue',0,1.79888876240691828727e+09,1.79888876240930032732e+09,'read','','','started',NULL,0,0.0,0,0,'','optional',0,NULL,'It is a task for you: end it with session_report.','{"task": "t1"}','Task t1: Login

Build it.');
INSERT INTO "messages" VALUES(2,'m1a2d6202c2bf23fd9dc8145','report','session-36a2fc79-6fff-451c-bc28-d3936ee7b714','Worker',1,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','steer',0,1.79888876241074872021e+09,1.79888876241249108314e+09,'read','','','started',NULL,0,0.0,1,0,'m1a2d6202c2739cdba22b945','optional',0,NULL,'It reports on a task, and needs no reply.','{"task": "t1"}','Task t1 "Login" done: It works.');
INSERT INTO "messages" VALUES(3,'m1a2d6202c2f09d9a72d904e','message','session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','组长',1,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','context',1,1.79888876241564655308e+09,NULL,'parked','context','it was sent as context','parked',NULL,0,0.0,1,1,'m1a2d6202c2bf23fd9dc8145','optional',0,7339302715044545595,'',NULL,'parked 消息');
INSERT INTO "messages" VALUES(4,'m1a2d6202c314ee28e1d7112','message','session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','组长',1,'session-130270f2-4be0-4c1c-83ac-d46a3ca4d09b','steer',1,1.79888876241729545588e+09,NULL,'held','rights','the recipient has wider permissions than the sender','held',NULL,0,0.0,0,1,NULL,'optional',0,-4549427308873925024,'',NULL,'held 消息');
CREATE TABLE places (place TEXT PRIMARY KEY, listed INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "places" VALUES('/srv/main',3);
CREATE TABLE processes (id TEXT PRIMARY KEY, address TEXT NOT NULL);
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
INSERT INTO "sessions" VALUES('session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','embedded','组长','组长','/srv/main','/srv/main','stored',1,NULL,NULL,NULL,0,0,0,1.79888876241390442854e+09,1.7988887623782153129e+09,0.0,0,0,NULL,NULL,NULL,NULL,NULL,'');
INSERT INTO "sessions" VALUES('session-36a2fc79-6fff-451c-bc28-d3936ee7b714','embedded','Worker','worker','/srv/main','/srv/main','stored',1,NULL,NULL,NULL,0,0,0,1.79888876241560745242e+09,1.79888876238103294366e+09,0.0,0,0,NULL,NULL,NULL,NULL,NULL,'');
INSERT INTO "sessions" VALUES('session-130270f2-4be0-4c1c-83ac-d46a3ca4d09b','embedded','Wide','wide','/srv/main','/srv/main','stored',3,NULL,NULL,NULL,0,0,0,1.79888876241727209089e+09,1.79888876238310194011e+09,0.0,0,0,NULL,NULL,NULL,NULL,NULL,'');
CREATE TABLE statuses (
            session TEXT PRIMARY KEY, place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL,
            blocked_on TEXT, at REAL NOT NULL
        ) WITHOUT ROWID;
CREATE TABLE task_events (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
            at REAL NOT NULL, state TEXT NOT NULL
        );
INSERT INTO "task_events" VALUES(1,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','t1',1.7988887624073622227e+09,'queued');
INSERT INTO "task_events" VALUES(2,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','t1',1.7988887624073622227e+09,'queued');
INSERT INTO "task_events" VALUES(3,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','t1',1.79888876240939092629e+09,'running');
INSERT INTO "task_events" VALUES(4,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','t1',1.79888876240939092629e+09,'running');
INSERT INTO "task_events" VALUES(5,'session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','t1',1.79888876241091370585e+09,'done');
INSERT INTO "task_events" VALUES(6,'session-36a2fc79-6fff-451c-bc28-d3936ee7b714','t1',1.79888876241091370585e+09,'done');
CREATE TABLE task_inbox (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks (id), text TEXT NOT NULL
        );
CREATE TABLE task_needs (
            task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
            needs TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE, UNIQUE (task, needs)
        );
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
INSERT INTO "tasks" VALUES(1,'t1','Login','session-cb2cc3ef-a925-4ac6-8837-ebe5c0dff4ec','组长','session-36a2fc79-6fff-451c-bc28-d3936ee7b714','Worker',0,1.79888876240691828727e+09,1.79888876241074872021e+09,1.79888876240934872624e+09,1.79888876241085219386e+09,'done','','','',NULL,0,'m1a2d6202c2739cdba22b945',NULL,'m1a2d6202c2bf23fd9dc8145',0,0,0,0,'','It works.','Build it.');
CREATE TABLE team_cards (
            session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, folded_alias TEXT UNIQUE,
            alias TEXT NOT NULL, role TEXT NOT NULL, owns TEXT NOT NULL, groups TEXT NOT NULL, words TEXT NOT NULL
        );
INSERT INTO "team_cards" VALUES('session-36a2fc79-6fff-451c-bc28-d3936ee7b714','后端','后端','','[]','["api"]','@后端
#api');
CREATE TABLE team_members (
            folded_group TEXT, session TEXT REFERENCES team_cards ON DELETE CASCADE, PRIMARY KEY (folded_group, session)
        ) WITHOUT ROWID;
INSERT INTO "team_members" VALUES('api','session-36a2fc79-6fff-451c-bc28-d3936ee7b714');
CREATE TABLE verifications (
            id TEXT PRIMARY KEY, message TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
            asker TEXT NOT NULL, verifier TEXT NOT NULL, claim TEXT NOT NULL, verdict TEXT
        );
CREATE TABLE versions (owner TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO "versions" VALUES('processes',1);
INSERT INTO "versions" VALUES('session-messaging',1);
INSERT INTO "versions" VALUES('embedded',1);
INSERT INTO "versions" VALUES('session-messaging-coordination',1);
INSERT INTO "versions" VALUES('session-messaging-handoff',1);
INSERT INTO "versions" VALUES('session-messaging-tasks',1);
INSERT INTO "versions" VALUES('session-messaging-team',1);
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
CREATE INDEX embedded_history_of ON embedded_history (session);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tasks',1);
COMMIT;
