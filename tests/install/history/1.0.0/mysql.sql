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
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `mdm_sequence` VALUES
(1,'RE27{MM}-{n}','RE27{MM}-{n}',2,3,0,NULL,2,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0),
(2,'RCPT-11{n}/27','RCPT-11{n}/27',1,3,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(3,'DOC-','DOC-',1,3,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(4,'Café','Café',1,4,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(5,'Q','Q',4,4,0,NULL,4,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0),
(6,'LQ','LQ',1,4,0,NULL,1,'2026-12-29 13:34:56',NULL,NULL,NULL,0),
(7,'L','L',10,4,0,NULL,3,'2026-12-29 13:34:56',NULL,'2026-12-29 13:34:56',NULL,0);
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
  PRIMARY KEY (`id`),
  KEY `micro_seq_ledger_order` (`prefix`,`id`),
  KEY `micro_seq_ledger_number` (`prefix`,`last_number`),
  KEY `micro_seq_ledger_key` (`prefix`,`idem_key`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `micro_seq_ledger` VALUES
(1,'draw','LQ',1,1,'LQ0001','LQ0001','\"k1\"',NULL,NULL,'2026-12-29T13:34:56Z'),
(2,'draw','L',1,3,'L0001','L0003','batch',NULL,NULL,'2026-12-29T13:34:56Z'),
(3,'draw','L',4,4,'L0004','L0004','withdrawn',NULL,NULL,'2026-12-29T13:34:56Z'),
(4,'void','L',2,2,'L0002','L0002',NULL,NULL,'misprint','2026-12-29T13:34:56Z'),
(5,'void','L',4,4,'L0004','L0004',NULL,NULL,'misprint','2026-12-29T13:34:56Z'),
(6,'jump','L',5,10,'L0005','L0010',NULL,NULL,'paper forms','2026-12-29T13:34:56Z');
CREATE TABLE `micro_seq_schema` (
  `id` int(11) NOT NULL,
  `version` int(11) NOT NULL,
  `oldest_reader` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `micro_seq_schema` VALUES
(1,1,1);
