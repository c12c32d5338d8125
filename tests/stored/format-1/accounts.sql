BEGIN TRANSACTION;
CREATE TABLE accounts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        password_hash TEXT NOT NULL,
        scope INTEGER NOT NULL,
        self_made INTEGER NOT NULL,
        signed_in REAL,
        signed_in_before REAL
    );
INSERT INTO "accounts" VALUES(1,'reader','$argon2id$v=19$m=65536,t=3,p=4$0bWRJlowXervxji6JjtXXA$HtY5Q6K6Y3NfssJhptalu1ha4GQhKZ9T+jOEHAm6x/M',1,0,NULL,NULL);
CREATE TABLE history (
        id INTEGER PRIMARY KEY,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        kind TEXT NOT NULL,
        at REAL NOT NULL,
        label TEXT NOT NULL,
        detail TEXT NOT NULL,
        address TEXT NOT NULL
    );
INSERT INTO "history" VALUES(1,1,'search',1.79888862841899371147e+09,'red fox','Passage','/?q=red+fox');
CREATE TABLE sessions (
        digest BLOB PRIMARY KEY,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        expires REAL NOT NULL
    );
CREATE INDEX history_by_account ON history (account, kind, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('accounts',1);
COMMIT;
PRAGMA user_version = 1;
