SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
CREATE TABLE `mdm_sequence` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `seq_name` varchar(127) DEFAULT NULL,
  `prefix` varbinary(1020) NOT NULL,
  `sequence` bigint(20) NOT NULL DEFAULT 0,
  `code_length` int(11) NOT NULL DEFAULT 4,
  `sort` int(11) NOT NULL DEFAULT 0,
  `remark` varchar(255) DEFAULT NULL,
  `version` bigint(20) NOT NULL DEFAULT 0,
  `create_time` datetime DEFAULT NULL,
  `create_by` varchar(31) DEFAULT NULL,
  `update_time` datetime DEFAULT NULL,
  `update_by` varchar(31) DEFAULT NULL,
  `deleted` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  UNIQUE KEY `mdm_sequence_prefix` (`prefix`,`deleted`)
) ENGINE=InnoDB AUTO_INCREMENT=10 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `mdm_sequence` VALUES
(1,'RE27{MM}-{n}','RE27{MM}-{n}',3,3,0,NULL,3,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0),
(2,'RCPT-11{n}/27','RCPT-11{n}/27',1,3,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(3,'DOC-','DOC-',1,3,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(4,'Café','Café',1,4,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(5,'Q','Q',4,4,0,NULL,5,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0),
(6,'LQ','LQ',1,4,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(7,'L','L',13,4,0,NULL,5,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0),
(8,'{n}/27','acme{n}/27',3,3,0,NULL,3,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0),
(9,'W1','W1',2,6,0,NULL,2,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0);
CREATE TABLE `micro_seq_key` (
  `scope` varbinary(1020) NOT NULL,
  `idem_key` varbinary(1020) NOT NULL,
  `prefix` varbinary(1020) NOT NULL,
  `head` varchar(255) NOT NULL,
  `tail` varchar(255) NOT NULL,
  `first_number` bigint(20) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `width` int(11) NOT NULL,
  `made_by` varchar(31) DEFAULT NULL,
  `expires` bigint(20) NOT NULL,
  `replays` bigint(20) NOT NULL,
  PRIMARY KEY (`scope`,`idem_key`),
  KEY `micro_seq_key_expires` (`expires`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `micro_seq_key` VALUES
('	acmereceipt','receipt-1','acme{n}/27','','/27',1,2,3,NULL,9223372036854775807,0),
('	invoice','order-17','DOC-','DOC-','',1,1,3,NULL,4952151296,0),
('	yearly','\"k1\"','RE27{MM}-{n}','RE2703-','',2,1,3,NULL,4952151296,0),
('DOC-','order-17','DOC-','DOC-','',1,1,3,NULL,4952151296,0),
('L','batch','L','L','',1,3,4,NULL,9223372036854775807,0),
('L','withdrawn','L','L','',4,1,4,NULL,9223372036854775807,0),
('LQ','\"k1\"','LQ','LQ','',1,1,4,NULL,9223372036854775807,0),
('Q','\"a\\\"b\"','Q','Q','',2,1,4,NULL,4952151296,0),
('Q','\"both\"','Q','Q','',3,1,4,NULL,4952151296,0),
('Q','\"k1\"','Q','Q','',1,1,4,NULL,4952151296,0),
('Q','both','Q','Q','',4,1,4,NULL,4952151296,0),
('RE27{MM}-{n}','\"k1\"','RE27{MM}-{n}','RE2703-','',2,1,3,NULL,4952151296,0);
CREATE TABLE `micro_seq_ledger` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` varchar(8) NOT NULL,
  `prefix` varbinary(1020) NOT NULL,
  `first_number` bigint(20) NOT NULL,
  `last_number` bigint(20) NOT NULL,
  `first_code` varchar(320) NOT NULL,
  `last_code` varchar(320) NOT NULL,
  `idem_key` varbinary(1020) DEFAULT NULL,
  `made_by` varchar(31) DEFAULT NULL,
  `reason` varchar(255) DEFAULT NULL,
  `made_at` varchar(40) NOT NULL,
  `doc_date` varchar(10) DEFAULT NULL,
  `ref` varchar(255) DEFAULT NULL,
  `hash` varchar(64) DEFAULT NULL,
  `open_count` bigint(20) DEFAULT NULL,
  `is_open` tinyint(4) GENERATED ALWAYS AS (`kind` = 'draw' and coalesce(`open_count`,1) > 0) VIRTUAL INVISIBLE,
  `is_hashed` tinyint(4) GENERATED ALWAYS AS (`hash` is not null) VIRTUAL INVISIBLE,
  `span_digits` tinyint(4) GENERATED ALWAYS AS (octet_length(`last_number` - `first_number`)) VIRTUAL INVISIBLE,
  PRIMARY KEY (`id`),
  KEY `micro_seq_ledger_order` (`prefix`,`id`),
  KEY `micro_seq_ledger_number` (`prefix`,`last_number`),
  KEY `micro_seq_ledger_key` (`prefix`,`idem_key`),
  KEY `micro_seq_ledger_kind` (`prefix`,`kind`,`id`),
  KEY `micro_seq_ledger_open` (`prefix`,`is_open`,`id`),
  KEY `micro_seq_ledger_hashed` (`prefix`,`is_hashed`,`id`),
  KEY `micro_seq_ledger_span` (`prefix`,`span_digits`,`first_number`)
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `micro_seq_ledger` (`id`, `kind`, `prefix`, `first_number`, `last_number`, `first_code`, `last_code`, `idem_key`, `made_by`, `reason`, `made_at`, `doc_date`, `ref`, `hash`, `open_count`, `is_open`, `is_hashed`, `span_digits`) VALUES (1,'draw','LQ',1,1,'LQ0001','LQ0001','\"k1\"',NULL,NULL,'2026-12-29T13:34:56Z',NULL,NULL,NULL,NULL,1,0,1),
(2,'draw','L',1,3,'L0001','L0003','batch',NULL,NULL,'2026-12-29T13:34:56Z',NULL,NULL,NULL,1,1,0,1),
(3,'draw','L',4,4,'L0004','L0004','withdrawn',NULL,NULL,'2026-12-29T13:34:56Z',NULL,NULL,NULL,0,0,0,1),
(4,'void','L',2,2,'L0002','L0002',NULL,NULL,'misprint','2026-12-29T13:34:56Z',NULL,NULL,NULL,NULL,0,0,1),
(5,'void','L',4,4,'L0004','L0004',NULL,NULL,'misprint','2026-12-29T13:34:56Z',NULL,NULL,NULL,NULL,0,0,1),
(6,'jump','L',5,10,'L0005','L0010',NULL,NULL,'paper forms','2026-12-29T13:34:56Z',NULL,NULL,NULL,NULL,0,0,1),
(7,'draw','L',11,12,'L0011','L0012',NULL,NULL,NULL,'2026-12-29T13:34:56Z',NULL,NULL,'1fb2ceef494de48f33a94f989adaaae8b927ecfb1a81fe24d42f6f237497fe47',2,1,1,1),
(8,'confirm','L',1,1,'L0001','L0001',NULL,NULL,NULL,'2026-12-29T13:34:56Z',NULL,'doc-1','4b1bb6cac3746fd7d4be90ce823564a35bd5b59ef7bdc16ccd61ffff22283eab',0,0,1,1),
(9,'draw','acme{n}/27',1,2,'001/27','002/27','receipt-1',NULL,NULL,'2026-12-29T13:34:56Z','2027-03-04',NULL,'38362c0d03dacc207cac889cbd6d3523e55675f347442e3a7766555869ac746e',2,1,1,1),
(10,'limit','acme{n}/27',0,0,'','',NULL,NULL,'max=5 validUntil=none closed=false','2026-12-29T13:34:56Z',NULL,NULL,'367c21006fdafeae9fe4d3d7ba42c6189d0086a9f9cecf4518d4dc2f72739d5a',0,0,1,1),
(11,'draw','L',13,13,'L0013','L0013',NULL,NULL,NULL,'2026-12-29T13:34:56Z',NULL,NULL,'e99c19db883a44dcf78990e4a635c807c0c4eb43082a4f564e4a2c4800444c88',1,1,1,1),
(12,'draw','acme{n}/27',3,3,'003/27','003/27',NULL,NULL,NULL,'2026-12-29T13:34:56Z','2027-03-04',NULL,'91ddbfdb105625be7b447066e52e402ea9af571bc6b5dda707ee9324219f185c',1,1,1,1);
CREATE TABLE `micro_seq_meta` (
  `kind` varbinary(1020) NOT NULL,
  `name` varbinary(1020) NOT NULL,
  `value` longtext NOT NULL,
  `version` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `micro_seq_meta` VALUES
('alias','Café','Café',1),
('database','registered','8',2),
('database','state','{\"identity\":\"bba7d990-7974-4fe1-b445-e657d45b8cfa\",\"recoveries\":0,\"cacheEpoch\":0,\"newReadersOnly\":true}',2),
('details','acme{n}/27','{\"ledger\":true,\"max\":5,\"limitsSetAt\":1798551296463877,\"keyScopes\":[\"\\treceipt\"]}',2),
('details','Q','{\"max\":100,\"limitsSetAt\":1798551296469830}',1),
('details','W1','{\"formerWidths\":[[4,2]]}',1),
('series','acmereceipt','{\"pattern\":\"{n:3}/{yy}\",\"ledger\":\"true\",\"vars\":{},\"updateBy\":null,\"updateTime\":\"2026-12-29T13:34:56Z\"}',1),
('shapes','','4{MM}1{n}\n7{n}3\n',1),
('shapes','acme','{n}3\n',2),
('witness','e20226bd-e8f9-42f2-b944-865d89c9e22a','{\"name\":\"shop:/srv/shop.witness\"}',14);
CREATE TABLE `micro_seq_schema` (
  `id` int(11) NOT NULL,
  `version` int(11) NOT NULL,
  `oldest_reader` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `micro_seq_schema` VALUES
(1,2,2);
