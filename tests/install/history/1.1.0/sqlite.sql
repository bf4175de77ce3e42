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
INSERT INTO "mdm_sequence" VALUES(1,'RE27{MM}-{n}','RE27{MM}-{n}',3,3,0,NULL,3,'2026-12-29 13:34:54',NULL,'2026-12-29 13:34:55',NULL,0);
INSERT INTO "mdm_sequence" VALUES(2,'RCPT-11{n}/27','RCPT-11{n}/27',1,3,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(3,'DOC-','DOC-',1,3,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(4,'Café','Café',1,4,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(5,'Q','Q',4,4,0,NULL,5,'2026-12-29 13:34:54',NULL,'2026-12-29 13:34:55',NULL,0);
INSERT INTO "mdm_sequence" VALUES(6,'LQ','LQ',1,4,0,NULL,1,'2026-12-29 13:34:54',NULL,NULL,NULL,0);
INSERT INTO "mdm_sequence" VALUES(7,'L','L',13,4,0,NULL,5,'2026-12-29 13:34:54',NULL,'2026-12-29 13:34:55',NULL,0);
INSERT INTO "mdm_sequence" VALUES(8,'{n}/27','acme{n}/27',3,3,0,NULL,3,'2026-12-29 13:34:55',NULL,'2026-12-29 13:34:55',NULL,0);
INSERT INTO "mdm_sequence" VALUES(9,'W1','W1',2,6,0,NULL,2,'2026-12-29 13:34:55',NULL,'2026-12-29 13:34:55',NULL,0);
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
INSERT INTO "micro_seq_key" VALUES('	acmereceipt','receipt-1','acme{n}/27','','/27',1,2,3,NULL,9223372036854775807,0);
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
, doc_date VARCHAR(10), ref VARCHAR(255), hash VARCHAR(64), open_count BIGINT);
INSERT INTO "micro_seq_ledger" VALUES(1,'draw','LQ',1,1,'LQ0001','LQ0001','"k1"',NULL,NULL,'2026-12-29T13:34:54Z',NULL,NULL,NULL,NULL);
INSERT INTO "micro_seq_ledger" VALUES(2,'draw','L',1,3,'L0001','L0003','batch',NULL,NULL,'2026-12-29T13:34:54Z',NULL,NULL,NULL,1);
INSERT INTO "micro_seq_ledger" VALUES(3,'draw','L',4,4,'L0004','L0004','withdrawn',NULL,NULL,'2026-12-29T13:34:54Z',NULL,NULL,NULL,0);
INSERT INTO "micro_seq_ledger" VALUES(4,'void','L',2,2,'L0002','L0002',NULL,NULL,'misprint','2026-12-29T13:34:54Z',NULL,NULL,NULL,NULL);
INSERT INTO "micro_seq_ledger" VALUES(5,'void','L',4,4,'L0004','L0004',NULL,NULL,'misprint','2026-12-29T13:34:54Z',NULL,NULL,NULL,NULL);
INSERT INTO "micro_seq_ledger" VALUES(6,'jump','L',5,10,'L0005','L0010',NULL,NULL,'paper forms','2026-12-29T13:34:54Z',NULL,NULL,NULL,NULL);
INSERT INTO "micro_seq_ledger" VALUES(7,'draw','L',11,12,'L0011','L0012',NULL,NULL,NULL,'2026-12-29T13:34:55Z',NULL,NULL,'3f3db43bac0c9ab644f87f07d5e9f290ded12d4c522abd58d9e0c566bbabcb2a',2);
INSERT INTO "micro_seq_ledger" VALUES(8,'confirm','L',1,1,'L0001','L0001',NULL,NULL,NULL,'2026-12-29T13:34:55Z',NULL,'doc-1','56e8fc6925687a5d24b01d76f2a1a9ad5bd5d6d5a8b54dc88320cf3a21a89997',0);
INSERT INTO "micro_seq_ledger" VALUES(9,'draw','acme{n}/27',1,2,'001/27','002/27','receipt-1',NULL,NULL,'2026-12-29T13:34:55Z','2027-03-04',NULL,'51c3931206bdac42479c2fdddf45c18221223d691b983bd9a937634f644db418',2);
INSERT INTO "micro_seq_ledger" VALUES(10,'limit','acme{n}/27',0,0,'','',NULL,NULL,'max=5 validUntil=none closed=false','2026-12-29T13:34:55Z',NULL,NULL,'f443b01351b40a0588555752f8b383ec51d3533b89c5d7b7fe5eeab74d2957da',0);
INSERT INTO "micro_seq_ledger" VALUES(11,'draw','L',13,13,'L0013','L0013',NULL,NULL,NULL,'2026-12-29T13:34:55Z',NULL,NULL,'9becf88770e83a64736f1ef9b6fd06bef8ba6f48caec7a265aeec97b0bf626ec',1);
INSERT INTO "micro_seq_ledger" VALUES(12,'draw','acme{n}/27',3,3,'003/27','003/27',NULL,NULL,NULL,'2026-12-29T13:34:55Z','2027-03-04',NULL,'9692e136de30f2905ee0b692eb7764a12a660773ec4993a768fe4b49930b9502',1);
CREATE TABLE micro_seq_meta (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (kind, name)
);
INSERT INTO "micro_seq_meta" VALUES('database','state','{"identity":"d7ff8a5c-490a-41fe-9d8f-6a2278bb4710","recoveries":0,"cacheEpoch":0,"newReadersOnly":true}',2);
INSERT INTO "micro_seq_meta" VALUES('witness','bd20de60-2416-4e05-8c33-6b0024f3a42f','{"name":"shop:/srv/shop.witness"}',14);
INSERT INTO "micro_seq_meta" VALUES('database','registered','8',2);
INSERT INTO "micro_seq_meta" VALUES('shapes','','4{MM}1{n}
7{n}3
',1);
INSERT INTO "micro_seq_meta" VALUES('alias','Café','Café',1);
INSERT INTO "micro_seq_meta" VALUES('series','acmereceipt','{"pattern":"{n:3}/{yy}","ledger":"true","vars":{},"updateBy":null,"updateTime":"2026-12-29T13:34:55Z"}',1);
INSERT INTO "micro_seq_meta" VALUES('shapes','acme','{n}3
',2);
INSERT INTO "micro_seq_meta" VALUES('details','acme{n}/27','{"ledger":true,"max":5,"limitsSetAt":1798551295038337,"keyScopes":["\treceipt"]}',2);
INSERT INTO "micro_seq_meta" VALUES('details','Q','{"max":100,"limitsSetAt":1798551295044255}',1);
INSERT INTO "micro_seq_meta" VALUES('details','W1','{"formerWidths":[[4,2]]}',1);
CREATE TABLE micro_seq_schema (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    oldest_reader INTEGER NOT NULL
);
INSERT INTO "micro_seq_schema" VALUES(1,2,2);
CREATE INDEX micro_seq_key_expires ON micro_seq_key (expires);
CREATE INDEX micro_seq_ledger_order ON micro_seq_ledger (prefix, id);
CREATE INDEX micro_seq_ledger_number ON micro_seq_ledger (prefix, last_number);
CREATE INDEX micro_seq_ledger_kind ON micro_seq_ledger (prefix, kind, id)
    WHERE kind <> 'draw';
CREATE INDEX micro_seq_ledger_open ON micro_seq_ledger (prefix, (id + 0), id)
    WHERE kind = 'draw' AND COALESCE(open_count, 1) > 0;
CREATE INDEX micro_seq_ledger_hashed ON micro_seq_ledger (prefix, (id + 0))
    WHERE hash IS NOT NULL;
CREATE INDEX micro_seq_ledger_span ON micro_seq_ledger (prefix,
    LENGTH('' || (last_number - first_number)), first_number)
    WHERE last_number - first_number > 9;
CREATE INDEX micro_seq_ledger_old_key ON micro_seq_ledger (prefix, idem_key)
    WHERE hash IS NULL;
COMMIT;
