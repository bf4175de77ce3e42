BEGIN TRANSACTION;
CREATE TABLE mdm_sequence (
    id INTEGER PRIMARY KEY,
    seq_name VARCHAR(127),
    prefix TEXT NOT NULL,
    sequence BIGINT NOT NULL DEFAULT 0,
    code_length INTEGER NOT NULL DEFAULT 4,
    sort INTEGER NOT NULL DEFAULT 0,
    remark VARCHAR(255),
    version BIGINT NOT NULL DEFAULT 0,
    create_time TEXT,
    create_by VARCHAR(31),
    update_time TEXT,
    update_by VARCHAR(31),
    deleted BIGINT NOT NULL DEFAULT 0,
    CONSTRAINT mdm_sequence_prefix UNIQUE (prefix, deleted)
);
INSERT INTO "mdm_sequence" VALUES(1,'RE27{MM}-{n}','RE27{MM}-{n}',2,3,0,NULL,2,'2026-12-29 13:34:54',NULL,'2026-12-29 13:34:54',NULL,0);
INSERT INTO "mdm_sequence" VALUES(2,'RCPT-11{n}/27','RCPT-11{n}/27',1,3,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(3,'DOC-','DOC-',1,3,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(4,'Café','Café',1,4,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(5,'Q','Q',4,4,0,NULL,4,'2026-12-29 13:34:54',NULL,'2026-12-29 13:34:54',NULL,0);
INSERT INTO "mdm_sequence" VALUES(6,'LQ','LQ',1,4,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(7,'L','L',10,4,0,NULL,3,'2026-12-29 13:34:54',NULL,'2026-12-29 13:34:54',NULL,0);
CREATE TABLE micro_seq_key (
    scope TEXT NOT NULL,
    idem_key TEXT NOT NULL,
    prefix TEXT NOT NULL,
    head VARCHAR(255) NOT NULL,
    tail VARCHAR(255) NOT NULL,
    first_number BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    width INTEGER NOT NULL,
    made_by VARCHAR(31),
    expires BIGINT NOT NULL,
    replays BIGINT NOT NULL,
    PRIMARY KEY (scope, idem_key)
);
INSERT INTO "micro_seq_key" VALUES('DOC-','order-17','DOC-','DOC-','',1,1,3,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('	invoice','order-17','DOC-','DOC-','',1,1,3,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('Q','"k1"','Q','Q','',1,1,4,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('Q','"a\"b"','Q','Q','',2,1,4,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('Q','"both"','Q','Q','',3,1,4,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('Q','both','Q','Q','',4,1,4,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('RE27{MM}-{n}','"k1"','RE27{MM}-{n}','RE2703-','',2,1,3,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('	yearly','"k1"','RE27{MM}-{n}','RE2703-','',2,1,3,NULL,4952151294,0);
INSERT INTO "micro_seq_key" VALUES('LQ','"k1"','LQ','LQ','',1,1,4,NULL,9223372036854775807,0);
INSERT INTO "micro_seq_key" VALUES('L','batch','L','L','',1,3,4,NULL,9223372036854775807,0);
INSERT INTO "micro_seq_key" VALUES('L','withdrawn','L','L','',4,1,4,NULL,9223372036854775807,0);
CREATE TABLE micro_seq_ledger (
    id INTEGER PRIMARY KEY,
    kind VARCHAR(8) NOT NULL,
    prefix TEXT NOT NULL,
    first_number BIGINT NOT NULL,
    last_number BIGINT NOT NULL,
    first_code VARCHAR(320) NOT NULL,
    last_code VARCHAR(320) NOT NULL,
    idem_key TEXT,
    made_by VARCHAR(31),
    reason VARCHAR(255),
    made_at VARCHAR(40) NOT NULL
);
INSERT INTO "micro_seq_ledger" VALUES(1,'draw','LQ',1,1,'LQ0001','LQ0001','"k1"',NULL,NULL,'2026-12-29T13:34:54Z');
INSERT INTO "micro_seq_ledger" VALUES(2,'draw','L',1,3,'L0001','L0003','batch',NULL,NULL,'2026-12-29T13:34:54Z');
INSERT INTO "micro_seq_ledger" VALUES(3,'draw','L',4,4,'L0004','L0004','withdrawn',NULL,NULL,'2026-12-29T13:34:54Z');
INSERT INTO "micro_seq_ledger" VALUES(4,'void','L',2,2,'L0002','L0002',NULL,NULL,'misprint','2026-12-29T13:34:54Z');
INSERT INTO "micro_seq_ledger" VALUES(5,'void','L',4,4,'L0004','L0004',NULL,NULL,'misprint','2026-12-29T13:34:54Z');
INSERT INTO "micro_seq_ledger" VALUES(6,'jump','L',5,10,'L0005','L0010',NULL,NULL,'paper forms','2026-12-29T13:34:54Z');
CREATE TABLE micro_seq_schema (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    oldest_reader INTEGER NOT NULL
);
INSERT INTO "micro_seq_schema" VALUES(1,1,1);
CREATE INDEX micro_seq_key_expires ON micro_seq_key (expires);
CREATE INDEX micro_seq_ledger_order ON micro_seq_ledger (prefix, id);
CREATE INDEX micro_seq_ledger_number ON micro_seq_ledger (prefix, last_number);
CREATE INDEX micro_seq_ledger_key ON micro_seq_ledger (prefix, idem_key);
COMMIT;
