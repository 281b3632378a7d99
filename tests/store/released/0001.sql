BEGIN TRANSACTION;
CREATE TABLE alarms (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	bed VARCHAR NOT NULL, 
	ward VARCHAR, 
	kind VARCHAR NOT NULL, 
	cause VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	time DATETIME NOT NULL, 
	frame BIGINT, 
	level VARCHAR, 
	vas FLOAT, 
	bundle VARCHAR NOT NULL, 
	ended_at DATETIME, 
	acknowledged_at DATETIME, 
	acknowledged_by VARCHAR, 
	FOREIGN KEY(bed) REFERENCES beds (name)
);
INSERT INTO "alarms" VALUES(1,'a','east','pain','pain','acknowledged','2027-01-02 04:50:31.019000',5,'severe',NULL,'compact-6d0ebd70',NULL,'2027-01-02 04:50:30.632894','Ana Núñez');
INSERT INTO "alarms" VALUES(2,'b','west','pain','pain','raised','2027-01-02 04:50:32.112000',14,'severe',NULL,'compact-6d0ebd70',NULL,NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE beds (
	name VARCHAR NOT NULL, 
	ward VARCHAR, 
	options JSON NOT NULL, 
	resting JSON, 
	had_camera BOOLEAN NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "beds" VALUES('unused',NULL,'{"region": null, "policy": "every_frame"}',NULL,0);
INSERT INTO "beds" VALUES('a','east','{"region": {"left": 0.1, "top": 0.0, "right": 1.0, "bottom": 1.0}, "policy": "sustained"}',NULL,1);
INSERT INTO "beds" VALUES('b','west','{"region": null, "policy": "sustained"}','{"face": {"odds": [-6.604654637078937, -10.643581346514758, -15.238566638769992], "units": [0.002223074436187744, 0.010939985513687134, 0.006055280566215515, 0.08279992640018463, 0.026169389486312866, 0.04105222225189209, 0.008300870656967163, 0.0027166754007339478, 0.015618622303009033, 0.011536389589309692, 0.3600756525993347, 0.08440554141998291, 0.014689311385154724, 0.030611559748649597, 0.019601210951805115, 0.007344052195549011, 0.0008341819047927856, 0.0011041313409805298, 0.012026116251945496, 0.0587473064661026]}, "declared_at": "2027-01-02T04:50:30.710Z", "declared_by": "admin"}',1);
CREATE TABLE credentials (
	name VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	bed VARCHAR, 
	wards JSON, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (name), 
	UNIQUE (digest)
);
INSERT INTO "credentials" VALUES('Ana Núñez','dc013611f61e9f42e1a6dd0e07dd5bd1cf92b699ee274345ec24445d93628d31','nurse',NULL,'["east"]','2027-01-02 04:50:30.494443');
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	type VARCHAR NOT NULL, 
	ward VARCHAR, 
	data VARCHAR NOT NULL
);
INSERT INTO "events" VALUES(1,'alarm.raised','east','{"id":1,"bed":"a","ward":"east","kind":"pain","cause":"pain","state":"raised","time":"2027-01-02T04:50:31.019Z","frame":5,"level":"severe","vas":null,"bundle":"compact-6d0ebd70","ended_at":null,"acknowledged_at":null,"acknowledged_by":null}');
INSERT INTO "events" VALUES(2,'alarm.acknowledged','east','{"id":1,"bed":"a","ward":"east","kind":"pain","cause":"pain","state":"acknowledged","time":"2027-01-02T04:50:31.019Z","frame":5,"level":"severe","vas":null,"bundle":"compact-6d0ebd70","ended_at":null,"acknowledged_at":"2027-01-02T04:50:30.632Z","acknowledged_by":"Ana Núñez"}');
INSERT INTO "events" VALUES(3,'alarm.raised','west','{"id":2,"bed":"b","ward":"west","kind":"pain","cause":"pain","state":"raised","time":"2027-01-02T04:50:32.112Z","frame":14,"level":"severe","vas":null,"bundle":"compact-6d0ebd70","ended_at":null,"acknowledged_at":null,"acknowledged_by":null}');
CREATE TABLE pictures (
	alarm INTEGER NOT NULL, 
	jpeg BLOB NOT NULL, 
	PRIMARY KEY (alarm), 
	FOREIGN KEY(alarm) REFERENCES alarms (id)
);
INSERT INTO "pictures" VALUES(1,X'FFD8FFE000104A46494600010100000100010000FFDB004300040303030302040303030404040506');
INSERT INTO "pictures" VALUES(2,X'FFD8FFE000104A46494600010100000100010000FFDB004300040303030302040303030404040506');
CREATE TABLE readings (
	bed VARCHAR NOT NULL, 
	second BIGINT NOT NULL, 
	status VARCHAR NOT NULL, 
	level SMALLINT, 
	score FLOAT, 
	vas FLOAT, 
	frames INTEGER NOT NULL, 
	scored INTEGER NOT NULL, 
	PRIMARY KEY (bed, second), 
	FOREIGN KEY(bed) REFERENCES beds (name)
)
 WITHOUT ROWID

;
INSERT INTO "readings" VALUES('a',1798865430,'ok',3,0.9997,NULL,5,5);
INSERT INTO "readings" VALUES('a',1798865431,'ok',3,0.9997,NULL,5,5);
INSERT INTO "readings" VALUES('b',1798865430,'ok',0,0.0037,NULL,4,4);
INSERT INTO "readings" VALUES('b',1798865431,'ok',0,0.3341,NULL,9,9);
INSERT INTO "readings" VALUES('b',1798865432,'ok',3,0.9997,NULL,7,7);
CREATE INDEX alarms_by_bed ON alarms (bed, id);
CREATE INDEX alarms_by_ward ON alarms (ward, id);
CREATE INDEX alarms_by_state ON alarms (state, id);
CREATE INDEX alarms_by_time ON alarms (time);
CREATE INDEX alarms_going_on ON alarms (ended_at, bed);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('alarms',2);
INSERT INTO "sqlite_sequence" VALUES('events',3);
COMMIT;
