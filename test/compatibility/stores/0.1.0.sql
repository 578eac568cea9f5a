PRAGMA application_id = 1381322063;
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at BIGINT NOT NULL);
INSERT INTO migrations VALUES ('journal-1', 1798196452278);
INSERT INTO migrations VALUES ('task-memory-1', 1798196452281);
INSERT INTO migrations VALUES ('releases-1', 1798196452281);
CREATE TABLE runs (
      id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, run_id TEXT NOT NULL,
      requester TEXT NOT NULL, goal_id TEXT, start_key TEXT, priority DOUBLE PRECISION NOT NULL,
      status TEXT NOT NULL, health TEXT NOT NULL, replans BIGINT NOT NULL,
      created_at DOUBLE PRECISION NOT NULL, updated_at DOUBLE PRECISION NOT NULL, position BIGINT NOT NULL, hash TEXT NOT NULL,
      epoch BIGINT NOT NULL, owner TEXT, lease_until DOUBLE PRECISION NOT NULL, wake_at DOUBLE PRECISION,
      requests BIGINT NOT NULL, erased BIGINT NOT NULL);
INSERT INTO runs VALUES (1, 'default', '7059a683-fe1f-4ae2-b86a-2131a9fa479b', 'local', 'buy', 'a7937b64b8caa58f03721bb6bacf5c78cb235febe0e70b1b84cd99541461a08e', 0.0, 'COMPLETED', 'ON_TRACK', 0, 1798196452298.0, 1798196452348.0, 9, '7c44db2c92f32e3aef2b96e348500ba895d415fafdd09f22c73c8d29521bc2a7', 1, NULL, 0.0, NULL, 0, 0);
INSERT INTO runs VALUES (2, 'default', '252b043e-502a-427b-9351-97acae2ad113', 'local', 'buy', NULL, 0.0, 'AWAITING_CONFIRMATION', 'ON_TRACK', 0, 1798196452366.0, 1798196452368.0, 6, 'cedb1f3edfcf20b767216126413ac829cdbf69c62eeba0d9537d78669839cc3e', 1, NULL, 0.0, NULL, 0, 0);
CREATE UNIQUE INDEX runs_by_id ON runs (run_id, tenant);
CREATE UNIQUE INDEX runs_by_key ON runs (tenant, start_key) WHERE start_key IS NOT NULL;
CREATE INDEX runs_by_tenant ON runs (tenant, id) WHERE run_id <> '';
CREATE INDEX runs_by_status ON runs (status, tenant, id) WHERE run_id <> '';
CREATE INDEX runs_by_requester ON runs (tenant, requester, id) WHERE run_id <> '';
CREATE INDEX runs_by_goal ON runs (tenant, goal_id, id) WHERE run_id <> '';
CREATE INDEX runs_by_owner ON runs (owner) WHERE owner IS NOT NULL;
CREATE TABLE events (
      sequence INTEGER PRIMARY KEY, tenant TEXT NOT NULL, run BIGINT NOT NULL, position BIGINT NOT NULL,
      epoch BIGINT NOT NULL, hash TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO events VALUES (1, 'default', 1, 1, 1, '007801d5d36765611d5e5cfa4e127124d25ceaca01c7065ac24213ab92e6d8c3', '{"type":"RUN_CREATED","at":1798196452298,"goalId":"buy","principal":{"tenant":"default","user":"local","roles":[]},"inputs":[["sku","ab8c71ff2ef23504b9425f30feffc517"]],"preferences":{},"onFailure":"compensate","catalog":"6545a8c4531ddf64b43bad8b00292dba6c3eb8138815e124230ea0ced974efff","versions":{}}');
INSERT INTO events VALUES (2, 'default', 1, 2, 1, '22dc66d0fd83c820ea64e68ba0ed7e7de3e68bbf84c79f7fcb07c70a7a02ee98', '{"type":"PLAN_STARTED","at":1798196452298,"planId":"plan-4747aebf71aa","plan":"aa383cd21b786d473f6fa9634fc68011e1b86fc7ec2e1ec00cbd277a116349ea","planning":"357e6b6d19916c121adf9394da75a25d72e84e8101f61323b1b1f702681077a9","plannedAt":1798196452173,"planningMs":14.7396090000002,"effort":227}');
INSERT INTO events VALUES (3, 'default', 1, 3, 1, '0f81a402bcc18e9238c142fa3833ce133f2407eb8fe71f6c69748c6fdf8de8d0', '{"type":"PLAN_STEP_STARTED","at":1798196452298,"stepId":"s1","capabilityId":"quote","attempt":1,"policies":["default:reads"],"facts":[["sku","ab8c71ff2ef23504b9425f30feffc517"]]}');
INSERT INTO events VALUES (4, 'default', 1, 4, 1, 'e4af541e5be9dda1eca25d10346e92a9b1ae83bb18c37dccd6183acf48a0ad3f', '{"type":"PLAN_STEP_COMPLETED","at":1798196452312,"stepId":"s1","capabilityId":"quote","outputs":[["price","31a6f42725cd65c943d0810fea68570c"]]}');
INSERT INTO events VALUES (5, 'default', 1, 5, 1, '7e03e61986ac2a6632e2d592b493ccf2a328225b311ba3d1d9a90d9a10915a48', '{"type":"CONFIRMATION_REQUESTED","at":1798196452312,"gate":1,"fingerprint":"bdfa677785c0727244f5365e218666f5","content":"082ed233cbbe398f578323f8b1551212","writes":[{"stepId":"s2","capabilityId":"pay","effect":"write","risk":"LOW","key":"052965df3a3b3989d376ffc45889ae80","pins":"18ed303acbc57d5d4849587cf193cd17","facts":[["price","31a6f42725cd65c943d0810fea68570c"],["sku","ab8c71ff2ef23504b9425f30feffc517"]],"byReference":[],"shown":"57c0779b84d796bfb3af60ac8f38936b","confirmations":[""]}],"later":[],"confirmations":[""],"risk":"LOW","blastRadius":{"entities":1,"records":1,"tenants":1,"systems":1},"expiresAt":4951796452312}');
INSERT INTO events VALUES (6, 'default', 1, 6, 1, 'ae03df538e8314448a840c611dec596dbf2ffd80b935004eba7352425f08e585', '{"type":"CONFIRMATION_APPROVED","at":1798196452312,"gate":1,"by":{"tenant":"default","user":"local","roles":[]},"complete":true}');
INSERT INTO events VALUES (7, 'default', 1, 7, 1, 'c3836cc71d0ff25d18ed07d7ee1dd0eedee1aacfad303458427aabefc32ce8f9', '{"type":"PLAN_STEP_STARTED","at":1798196452326,"stepId":"s2","capabilityId":"pay","attempt":1,"policies":["default:writes"],"facts":[["price","31a6f42725cd65c943d0810fea68570c"],["sku","ab8c71ff2ef23504b9425f30feffc517"]],"resources":["09698a39ae56d9c38a6b3be657f26e85"],"write":{"effect":"write","idempotencyKey":"48d97fda17a060475cc812aeab990e27","idempotent":false,"pin":"9b7670653fbecbd1d7872a306f6ddba09a9a70a2f000a55d94b81c6b29cb4364","confirmations":[""],"gate":1,"key":"052965df3a3b3989d376ffc45889ae80","records":1}}');
INSERT INTO events VALUES (8, 'default', 1, 8, 1, 'ee9ecbd182d14651534c9e11999019262095f8dd608938f27f88a27e0c319b1b', '{"type":"PLAN_STEP_COMPLETED","at":1798196452348,"stepId":"s2","capabilityId":"pay","outputs":[["paid","79bb944de046cba709d0011cbc00b965"]]}');
INSERT INTO events VALUES (9, 'default', 1, 9, 1, '7c44db2c92f32e3aef2b96e348500ba895d415fafdd09f22c73c8d29521bc2a7', '{"type":"PLAN_COMPLETED","at":1798196452348,"outputs":[["paid","79bb944de046cba709d0011cbc00b965"]]}');
INSERT INTO events VALUES (10, 'default', 2, 1, 1, '22441ca3d87e34b2b530d1d8ee81cc26d8a7b56e3e32dc6d786f0b4e61596269', '{"type":"RUN_CREATED","at":1798196452366,"goalId":"buy","principal":{"tenant":"default","user":"local","roles":[]},"inputs":[["sku","a25831b8c0edd6fb2c4f07c36687e2a6"]],"preferences":{},"onFailure":"compensate","catalog":"6545a8c4531ddf64b43bad8b00292dba6c3eb8138815e124230ea0ced974efff","versions":{}}');
INSERT INTO events VALUES (11, 'default', 2, 2, 1, '4e9555b6e9ece0c833f4019197c15913de74b80a86cda2467db0701dd3925d2c', '{"type":"PLAN_STARTED","at":1798196452366,"planId":"plan-4747aebf71aa","plan":"aa383cd21b786d473f6fa9634fc68011e1b86fc7ec2e1ec00cbd277a116349ea","planning":"357e6b6d19916c121adf9394da75a25d72e84e8101f61323b1b1f702681077a9","plannedAt":1798196452364,"planningMs":0.17030900000008842,"effort":227}');
INSERT INTO events VALUES (12, 'default', 2, 3, 1, '5e03ca0d385e0058283969e66725bb61d9a97a40a57938dcbe27ced76b46c1f8', '{"type":"PLAN_STEP_STARTED","at":1798196452366,"stepId":"s1","capabilityId":"quote","attempt":1,"policies":["default:reads"],"facts":[["sku","a25831b8c0edd6fb2c4f07c36687e2a6"]]}');
INSERT INTO events VALUES (13, 'default', 2, 4, 1, '4a8eb88906a884efcf0f619fd1bad3c6a3c5bf21fe460ee09f61c875a18e0b34', '{"type":"PLAN_STEP_COMPLETED","at":1798196452368,"stepId":"s1","capabilityId":"quote","outputs":[["price","4ac39fcfcdd9530485a42382b85406af"]]}');
INSERT INTO events VALUES (14, 'default', 2, 5, 1, 'b7fd79ad58a006f0d888f3cbb1715e381306ddf42c5e28d4f905e733e116da0e', '{"type":"CONFIRMATION_REQUESTED","at":1798196452368,"gate":1,"fingerprint":"03bcc778fedd5f35ff8666e3a1c361a8","content":"38a2b329bcf7b4d8f9c0d3621d726486","writes":[{"stepId":"s2","capabilityId":"pay","effect":"write","risk":"LOW","key":"1fcfdeed5cf2cddbf2b9618f24e72d1f","pins":"18ed303acbc57d5d4849587cf193cd17","facts":[["price","4ac39fcfcdd9530485a42382b85406af"],["sku","a25831b8c0edd6fb2c4f07c36687e2a6"]],"byReference":[],"shown":"26fc1e96d306c4afd4b03b3d489898ab","confirmations":[""]}],"later":[],"confirmations":[""],"risk":"LOW","blastRadius":{"entities":1,"records":1,"tenants":1,"systems":1},"expiresAt":4951796452368}');
INSERT INTO events VALUES (15, 'default', 2, 6, 1, 'cedb1f3edfcf20b767216126413ac829cdbf69c62eeba0d9537d78669839cc3e', '{"type":"RUN_WAITING","at":1798196452368,"status":"AWAITING_CONFIRMATION"}');
CREATE UNIQUE INDEX events_by_run ON events (run, position);
CREATE TABLE run_values (
      tenant TEXT NOT NULL, run BIGINT NOT NULL, ref TEXT NOT NULL, body TEXT, PRIMARY KEY (run, ref));
INSERT INTO run_values VALUES ('default', 1, '', '3b5cd5fe6599f91493208eb2fb8bba9364043b13ff564756cbf3fefb72baa37a');
INSERT INTO run_values VALUES ('default', 1, 'ab8c71ff2ef23504b9425f30feffc517', '1j"done"');
INSERT INTO run_values VALUES ('default', 1, '31a6f42725cd65c943d0810fea68570c', '1j42');
INSERT INTO run_values VALUES ('default', 1, '57c0779b84d796bfb3af60ac8f38936b', '1j{"resources":["sku/done"],"input":[["sku",{"ref":"ab8c71ff2ef23504b9425f30feffc517"}],["price",{"ref":"31a6f42725cd65c943d0810fea68570c"}]]}');
INSERT INTO run_values VALUES ('default', 1, '09698a39ae56d9c38a6b3be657f26e85', '1j"sku/done"');
INSERT INTO run_values VALUES ('default', 1, '79bb944de046cba709d0011cbc00b965', '1j"paid"');
INSERT INTO run_values VALUES ('default', 2, '', '969ce0b83ac2c63c3343489aad369584c6a44017ccd36b0f99939f164bedfa39');
INSERT INTO run_values VALUES ('default', 2, 'a25831b8c0edd6fb2c4f07c36687e2a6', '1j"waiting"');
INSERT INTO run_values VALUES ('default', 2, '4ac39fcfcdd9530485a42382b85406af', '1j42');
INSERT INTO run_values VALUES ('default', 2, '26fc1e96d306c4afd4b03b3d489898ab', '1j{"resources":["sku/waiting"],"input":[["sku",{"ref":"a25831b8c0edd6fb2c4f07c36687e2a6"}],["price",{"ref":"4ac39fcfcdd9530485a42382b85406af"}]]}');
CREATE TABLE documents (
      tenant TEXT NOT NULL, ref TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (tenant, ref));
INSERT INTO documents VALUES ('default', '6545a8c4531ddf64b43bad8b00292dba6c3eb8138815e124230ea0ced974efff', '{"format":"rumo-catalog","version":1,"capabilities":[{"id":"quote","origin":"quote","needs":["sku"],"callFacts":["sku"],"provides":["price"],"inputs":["sku"],"outputs":["price"],"run":{"kind":"expr","expression":"42"}},{"id":"pay","origin":"pay","needs":["sku","price"],"callFacts":["sku","price"],"provides":["paid"],"inputs":["sku","price"],"outputs":["paid"],"run":{"kind":"command","argv":["echo","paid"],"cwd":"/"},"effect":"write","resource":["sku/${facts.sku}"],"idempotent":false}],"goals":[{"id":"buy","achieve":[{"fact":"paid"}],"inputs":["sku"],"optional":[],"given":[],"objective":"COMPLETE_TASK","mandatory":[],"onFailure":"compensate","triggers":[]}],"facts":[],"planConstraints":[],"policies":[],"pools":[],"services":[],"templates":[],"models":[],"agents":[],"tenants":[],"limits":{"maxReplansPerExecution":5,"maxReplansPerStep":3,"maxPlanningTimeMs":2000,"confirmationTtlMs":3153600000000,"maxCandidates":1000000,"maxPlanAlternatives":3,"maxLLMCalls":6,"humanWaitMs":900000,"maxItems":100000,"maxConcurrentItems":32,"circuitFailures":5,"circuitOpenMs":30000},"versions":{},"modules":{},"guards":[],"usual":{"version":"1","needs":[],"optional":[],"callFacts":[],"guardFacts":[],"removes":[],"inputs":[],"effect":"read","untrusted":false,"readsPrincipal":false,"latencyMs":100,"queueMs":0,"networkMs":0,"modelMs":0,"cost":0,"risk":"LOW","confidence":1,"reliability":1,"modelCalls":0,"uses":{},"agents":[],"resource":[],"context":{},"guards":[],"idempotent":true,"fallbackFor":[],"timeoutMs":30000,"retry":{"attempts":3,"baseDelayMs":100,"maxDelayMs":10000},"after":[]}}');
INSERT INTO documents VALUES ('default', 'aa383cd21b786d473f6fa9634fc68011e1b86fc7ec2e1ec00cbd277a116349ea', '{"planId":"plan-4747aebf71aa","fingerprint":"4747aebf71aad295a610ec09eb7b71a011ff98cff84eca805b36bf2754aa82e8","objective":"COMPLETE_TASK","bounds":{},"steps":[{"id":"s1","capabilityId":"quote","dependsOn":[],"startMs":0,"latencyMs":100,"cost":0,"effect":"read","risk":"LOW","confidence":1,"bindings":[{"name":"sku"}]},{"id":"s2","capabilityId":"pay","dependsOn":["s1"],"startMs":100,"latencyMs":100,"cost":0,"effect":"write","risk":"LOW","confidence":1,"bindings":[{"name":"price","step":"s1"},{"name":"sku"}],"confirmations":[""]}],"outputs":[{"name":"paid","step":"s2"}],"branches":[],"estimate":{"latencyMs":200,"workMs":200,"cost":0,"confidence":1,"reliability":1,"modelCalls":0,"humanWaitMs":900000},"riskLevel":"LOW","criticalPath":["s1","s2"],"requiresConfirmation":true,"blastRadius":{"entities":1,"records":1,"tenants":1,"systems":1},"complexity":"MODERATE","robustness":{"score":0.533,"singlePointsOfFailure":["s2"],"externalSystems":1},"score":{"correctness":1,"safety":0.7,"confidence":1,"risk":1,"latency":0.98,"cost":1,"overall":0.923},"pins":{"capabilities":{"pay":"9b7670653fbecbd1d7872a306f6ddba09a9a70a2f000a55d94b81c6b29cb4364","quote":"6d56c7d4665b9202329a84dea9560dcd0566081d7777e0e993216d17d8643520"},"guards":"cd372fb85148700fa88095e3492d3f9f5beb43e555e5ff26d95f5a6adc36f8e6","policies":"b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b","versions":{},"goal":"9de170c61620f4e05e13a185d5232a2f226507bff2059f0c5f6e660badb27920"},"goalId":"buy","strategy":"SEARCH"}');
INSERT INTO documents VALUES ('default', '357e6b6d19916c121adf9394da75a25d72e84e8101f61323b1b1f702681077a9', '{"status":"PLANNED","planId":"plan-4747aebf71aa","selectedPlan":{"planId":"plan-4747aebf71aa","fingerprint":"4747aebf71aad295a610ec09eb7b71a011ff98cff84eca805b36bf2754aa82e8","objective":"COMPLETE_TASK","bounds":{},"steps":[{"id":"s1","capabilityId":"quote","dependsOn":[],"startMs":0,"latencyMs":100,"cost":0,"effect":"read","risk":"LOW","confidence":1,"bindings":[{"name":"sku"}]},{"id":"s2","capabilityId":"pay","dependsOn":["s1"],"startMs":100,"latencyMs":100,"cost":0,"effect":"write","risk":"LOW","confidence":1,"bindings":[{"name":"price","step":"s1"},{"name":"sku"}],"confirmations":[""]}],"outputs":[{"name":"paid","step":"s2"}],"branches":[],"estimate":{"latencyMs":200,"workMs":200,"cost":0,"confidence":1,"reliability":1,"modelCalls":0,"humanWaitMs":900000},"riskLevel":"LOW","criticalPath":["s1","s2"],"requiresConfirmation":true,"blastRadius":{"entities":1,"records":1,"tenants":1,"systems":1},"complexity":"MODERATE","robustness":{"score":0.533,"singlePointsOfFailure":["s2"],"externalSystems":1},"score":{"correctness":1,"safety":0.7,"confidence":1,"risk":1,"latency":0.98,"cost":1,"overall":0.923},"pins":{"capabilities":{"pay":"9b7670653fbecbd1d7872a306f6ddba09a9a70a2f000a55d94b81c6b29cb4364","quote":"6d56c7d4665b9202329a84dea9560dcd0566081d7777e0e993216d17d8643520"},"guards":"cd372fb85148700fa88095e3492d3f9f5beb43e555e5ff26d95f5a6adc36f8e6","policies":"b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b","versions":{},"goal":"9de170c61620f4e05e13a185d5232a2f226507bff2059f0c5f6e660badb27920"},"goalId":"buy","strategy":"SEARCH"},"alternatives":[],"rejectedPlans":[],"score":{"correctness":1,"safety":0.7,"confidence":1,"risk":1,"latency":0.98,"cost":1,"overall":0.923},"rejectedReasons":[],"constraintsSatisfied":[],"warnings":["Nothing verifies these writes: pay."],"requiresConfirmation":true,"explanation":{"reasons":["It is the best allowed plan by risk, then confidence, reliability, latency and cost.","Its risk is LOW, its confidence 1, its cost 0 and its latency 200 ms.","It waits for confirmation by the requester."],"alternatives":[],"comparison":{"columns":["Selected"],"rows":[{"criterion":"Safety","values":["Medium"]},{"criterion":"Confidence","values":["1"]},{"criterion":"Latency","values":["200 ms"]},{"criterion":"In sequence","values":["200 ms"]},{"criterion":"Cost","values":["0"]},{"criterion":"Risk","values":["LOW"]},{"criterion":"Steps","values":["2"]},{"criterion":"Robustness","values":["0.533"]}]}},"search":{"optimal":true,"lowerBound":200,"elapsedMs":0,"effort":227,"cached":false},"planningVersion":"1"}');
CREATE TABLE requests (
      id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, run BIGINT NOT NULL, request_id TEXT NOT NULL, ref TEXT NOT NULL);
CREATE INDEX requests_by_run ON requests (run);
CREATE TABLE locks (
      tenant TEXT NOT NULL, resource TEXT NOT NULL, run BIGINT NOT NULL, place BIGINT NOT NULL,
      PRIMARY KEY (run, resource)) WITHOUT ROWID;
CREATE INDEX locks_by_resource ON locks (tenant, resource, place);
CREATE TABLE pool_units (
      tenant TEXT NOT NULL, pool TEXT NOT NULL, run BIGINT NOT NULL, ticket TEXT NOT NULL,
      units DOUBLE PRECISION NOT NULL, place BIGINT NOT NULL, PRIMARY KEY (run, ticket, pool)) WITHOUT ROWID;
CREATE INDEX pool_units_by_pool ON pool_units (pool, place);
CREATE TABLE resource_writes (
      tenant TEXT NOT NULL, resource TEXT NOT NULL, run BIGINT NOT NULL,
      written_at DOUBLE PRECISION NOT NULL, other_at DOUBLE PRECISION NOT NULL, PRIMARY KEY (tenant, resource)) WITHOUT ROWID;
INSERT INTO resource_writes VALUES ('default', '3ba8fbedafea0edc5a4d9d55b9309e62', 1, 1798196452351.0, 0.0);
CREATE TABLE evidence (
      id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, anchor TEXT NOT NULL, fact TEXT NOT NULL, source TEXT NOT NULL,
      run BIGINT NOT NULL, body TEXT NOT NULL, ref TEXT NOT NULL,
      observed_at DOUBLE PRECISION NOT NULL, expires_at DOUBLE PRECISION NOT NULL);
CREATE UNIQUE INDEX evidence_by_anchor ON evidence (tenant, anchor, fact, source);
CREATE INDEX evidence_by_run ON evidence (run);
CREATE TABLE evidence_tags (
      tenant TEXT NOT NULL, evidence BIGINT NOT NULL REFERENCES evidence (id) ON DELETE CASCADE,
      tag TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (evidence, tag, digest)) WITHOUT ROWID;
CREATE INDEX evidence_tags_by_tag ON evidence_tags (tenant, tag);
CREATE TABLE tenants (tenant TEXT PRIMARY KEY, secret TEXT NOT NULL);
INSERT INTO tenants VALUES ('default', '1b8abdc20a4c96c0aea7393eb64f3cba');
CREATE TABLE records (
      tenant TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, revision BIGINT NOT NULL, body TEXT NOT NULL,
      PRIMARY KEY (tenant, kind, id));
INSERT INTO records VALUES ('default', 'worker', 'w1', 1, '{"format":1,"entry":{"state":"completed","runId":"w1","cwd":"work","files":["a.ts"],"createdAt":"2026-12-25T11:00:52.374Z","updatedAt":"2026-12-25T11:00:52.374Z"}}');
INSERT INTO records VALUES ('default', 'estimate', 'quote', 1, '{"format":1,"capabilityId":"quote","version":"1","allDay":{"seen":2,"weight":2,"lastAt":1798196452368,"paceMs":56,"latencies":[14,2],"costs":[],"attempts":1.99,"failures":0},"periods":{"8":{"seen":2,"weight":2,"lastAt":299703652368,"paceMs":56,"latencies":[14,2],"costs":[],"attempts":1.99,"failures":0}}}');
INSERT INTO records VALUES ('default', 'estimate', 'pay', 1, '{"format":1,"capabilityId":"pay","version":"1","allDay":{"seen":1,"weight":1,"lastAt":1798196452348,"paceMs":0,"latencies":[22],"costs":[],"attempts":1,"failures":0},"periods":{"8":{"seen":1,"weight":1,"lastAt":299703652348,"paceMs":0,"latencies":[22],"costs":[],"attempts":1,"failures":0}}}');
CREATE TABLE learning_parts (
      id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, sequence BIGINT NOT NULL, task_id TEXT, body TEXT);
INSERT INTO learning_parts VALUES (1, 'default', 1, '7059a683-fe1f-4ae2-b86a-2131a9fa479b', '[[1,1798196452298,"INTENT_RESOLVED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:1:INTENT_RESOLVED",{"resolution":"deterministic","runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,null,"buy",null,null,null],[2,1798196452298,"PLAN_CREATED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:2:PLAN_CREATED",{"planId":"plan-4747aebf71aa","runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,null,null,null,14.7396090000002,null],[3,1798196452298,"POLICY_ALLOWED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:3:POLICY_ALLOWED",{"policies":["default:reads"],"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,"7059a683/s1",null,"quote",null,null],[4,1798196452298,"EXECUTION_STARTED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:3:EXECUTION_STARTED",{"attempt":1,"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,"7059a683/s1",null,"quote",null,null],[5,1798196452312,"EXECUTION_SUCCEEDED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:4:EXECUTION_SUCCEEDED",{"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,"7059a683/s1",null,"quote",14,null],[6,1798196452312,"CONFIRMATION_REQUESTED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:5:CONFIRMATION_REQUESTED",{"capabilityIds":["pay"],"expiresAt":4951796452312,"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,null,null,null,null,null],[7,1798196452312,"CONFIRMATION_ACCEPTED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:6:CONFIRMATION_ACCEPTED",{"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,null,null,null,null,null],[8,1798196452326,"POLICY_ALLOWED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:7:POLICY_ALLOWED",{"policies":["default:writes"],"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,"7059a683/s2",null,"pay",null,null],[9,1798196452326,"EXECUTION_STARTED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:7:EXECUTION_STARTED",{"attempt":1,"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,"7059a683/s2",null,"pay",null,null],[10,1798196452348,"EXECUTION_SUCCEEDED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:8:EXECUTION_SUCCEEDED",{"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,"7059a683/s2",null,"pay",22,null],[11,1798196452348,"RESPONSE_GENERATED","7059a683-fe1f-4ae2-b86a-2131a9fa479b:9:RESPONSE_GENERATED",{"runId":"7059a683-fe1f-4ae2-b86a-2131a9fa479b"},"local",null,null,null,null,null,"SUCCESS"]]');
INSERT INTO learning_parts VALUES (2, 'default', 12, '252b043e-502a-427b-9351-97acae2ad113', '[[12,1798196452366,"INTENT_RESOLVED","252b043e-502a-427b-9351-97acae2ad113:1:INTENT_RESOLVED",{"resolution":"deterministic","runId":"252b043e-502a-427b-9351-97acae2ad113"},"local",null,null,"buy",null,null,null],[13,1798196452366,"PLAN_CREATED","252b043e-502a-427b-9351-97acae2ad113:2:PLAN_CREATED",{"planId":"plan-4747aebf71aa","runId":"252b043e-502a-427b-9351-97acae2ad113"},"local",null,null,null,null,0.17030900000008842,null],[14,1798196452366,"POLICY_ALLOWED","252b043e-502a-427b-9351-97acae2ad113:3:POLICY_ALLOWED",{"policies":["default:reads"],"runId":"252b043e-502a-427b-9351-97acae2ad113"},"local",null,"252b043e/s1",null,"quote",null,null],[15,1798196452366,"EXECUTION_STARTED","252b043e-502a-427b-9351-97acae2ad113:3:EXECUTION_STARTED",{"attempt":1,"runId":"252b043e-502a-427b-9351-97acae2ad113"},"local",null,"252b043e/s1",null,"quote",null,null],[16,1798196452368,"EXECUTION_SUCCEEDED","252b043e-502a-427b-9351-97acae2ad113:4:EXECUTION_SUCCEEDED",{"runId":"252b043e-502a-427b-9351-97acae2ad113"},"local",null,"252b043e/s1",null,"quote",2,null],[17,1798196452368,"CONFIRMATION_REQUESTED","252b043e-502a-427b-9351-97acae2ad113:5:CONFIRMATION_REQUESTED",{"capabilityIds":["pay"],"expiresAt":4951796452368,"runId":"252b043e-502a-427b-9351-97acae2ad113"},"local",null,null,null,null,null,null]]');
CREATE UNIQUE INDEX learning_parts_in_order ON learning_parts (tenant, sequence);
CREATE INDEX learning_parts_by_task ON learning_parts (task_id, tenant) WHERE task_id IS NOT NULL;
CREATE TABLE learning_seen (
      tenant TEXT NOT NULL, digest TEXT NOT NULL, arrival BIGINT NOT NULL,
      PRIMARY KEY (tenant, digest)) WITHOUT ROWID;
INSERT INTO learning_seen VALUES ('default', '8KRuJkoojU4CiJff', 0);
INSERT INTO learning_seen VALUES ('default', '9kAqXJVWRdLWYN0P', 0);
INSERT INTO learning_seen VALUES ('default', 'P485QfIa3df64sAK', 0);
INSERT INTO learning_seen VALUES ('default', 'Tg0Q57fmJnxX2HTR', 0);
INSERT INTO learning_seen VALUES ('default', 'URHXkSmcEwpTq9xf', 0);
INSERT INTO learning_seen VALUES ('default', 'VnvopWaP_8UKByfs', 0);
INSERT INTO learning_seen VALUES ('default', 'Xd7w4Yc5jnMT4vSo', 0);
INSERT INTO learning_seen VALUES ('default', 'aKVZZBluJSzYUBGK', 0);
INSERT INTO learning_seen VALUES ('default', 'bRNaUq9zerR4yH7P', 0);
INSERT INTO learning_seen VALUES ('default', 'ekRFPdXYd8esPDP7', 0);
INSERT INTO learning_seen VALUES ('default', 'fzZw-E8pY3MNFeKK', 0);
INSERT INTO learning_seen VALUES ('default', 'h4hgq5DivaumOlxi', 0);
INSERT INTO learning_seen VALUES ('default', 'kvawOvX-eqPto2bE', 0);
INSERT INTO learning_seen VALUES ('default', 'mANxKRzLKEFAOiXn', 0);
INSERT INTO learning_seen VALUES ('default', 'sDc0bqSTO3qciSJd', 0);
INSERT INTO learning_seen VALUES ('default', 'skU8I_NYxhoNRA7h', 0);
INSERT INTO learning_seen VALUES ('default', 'zgb4658OIxuFkJHy', 0);
CREATE TABLE learning_tasks (
      tenant TEXT NOT NULL, task_id TEXT NOT NULL, started_at DOUBLE PRECISION NOT NULL, ended_at DOUBLE PRECISION NOT NULL,
      through BIGINT NOT NULL, summary TEXT NOT NULL, PRIMARY KEY (task_id, tenant));
INSERT INTO learning_tasks VALUES ('default', '252b043e-502a-427b-9351-97acae2ad113', 1798196452366.0, 1798196452368.0, 17, '["UNRESOLVED",4951796452368,2,[1,6,0.6,0,1],[],[],[["quote",null,[1,1,1],[2],[]],["pay",null,[1,0,0,0,0,0,1],[],[]]]]');
INSERT INTO learning_tasks VALUES ('default', '7059a683-fe1f-4ae2-b86a-2131a9fa479b', 1798196452298.0, 1798196452348.0, 17, '["SUCCESS",null,50,[1,11,1,1,1],[],[],[["quote",null,[1,1,1],[14],[]],["pay",null,[1,1,1,0,0,0,1],[22],[]]]]');
CREATE INDEX learning_tasks_by_time ON learning_tasks (tenant, started_at, task_id);
CREATE TABLE learning_days (
      tenant TEXT NOT NULL, day BIGINT NOT NULL, revision BIGINT NOT NULL, good_until DOUBLE PRECISION NOT NULL,
      totals TEXT, PRIMARY KEY (tenant, day));
INSERT INTO learning_days VALUES ('default', 20812, 1, 4951796452368.0, '[["tenant","",[[2,17,1.6,1,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0],[1,0,0,0,0,1],[4,3,3,0,0,0,2,0,0,0],[0,0,0,0,0,0,0,0,0],[2,52,5000,1,200,1],[0,0]]],["capability","quote",[[2,17,1.6,1,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0],[1,0,0,0,0,1],[2,2,2,0,0,0,0,0,0,0],[0,0,0,0,0,0,0,0,0],[2,52,5000,1,200,1],[2,16,1400,1,200,1]]],["capability","pay",[[2,17,1.6,1,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0],[1,0,0,0,0,1],[2,1,1,0,0,0,2,0,0,0],[0,0,0,0,0,0,0,0,0],[2,52,5000,1,200,1],[1,22,2200,1]]]]');
CREATE TABLE learning_counters (
      tenant TEXT NOT NULL, name TEXT NOT NULL, value BIGINT NOT NULL, PRIMARY KEY (tenant, name)) WITHOUT ROWID;
INSERT INTO learning_counters VALUES ('default', 'events', 17);
INSERT INTO learning_counters VALUES ('default', 'journal', 15);
INSERT INTO learning_counters VALUES ('default', 'summarised', 17);
CREATE TABLE release_trials (
      tenant TEXT NOT NULL, release_id TEXT NOT NULL, round BIGINT NOT NULL, task TEXT NOT NULL,
      share DOUBLE PRECISION NOT NULL, treated BIGINT NOT NULL,
      failed BIGINT NOT NULL, corrected BIGINT NOT NULL, clarified BIGINT NOT NULL, replanned BIGINT NOT NULL,
      slow BIGINT NOT NULL, differs BIGINT NOT NULL, saved_ms DOUBLE PRECISION NOT NULL, duration_ms DOUBLE PRECISION,
      PRIMARY KEY (tenant, release_id, round, task)) WITHOUT ROWID;
