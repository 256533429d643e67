// node client_test.mjs DESCRIPTORS URL: calls the server with Connect's own client, in both encodings.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";

const [descriptors, baseUrl] = process.argv.slice(2);
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(descriptors)));

for (const useBinaryFormat of [false, true]) {
  const transport = createConnectTransport({ baseUrl, httpVersion: "1.1", useBinaryFormat });
  const clientOf = (name) => createClient(registry.getService(`linkrec.v1.${name}`), transport);
  const links = clientOf("LinkService");
  const graph = useBinaryFormat ? "binary" : "json";

  const mutations = [["a", "b"], ["b", "é"]].map(([source, target]) => ({
    action: { case: "add", value: { source, target } },
  }));
  const written = await links.writeLinks({ graph, mutations });
  assert.equal(written.added, 2);

  const list = await links.recommend(
    { graph, node: "a", minRevision: written.revision },
    { timeoutMs: 60_000 },
  );
  assert.deepEqual(list.suggestions.map((one) => one.candidate), ["é"]);
  const lists = [{ node: "a", listToken: list.listToken }];
  assert.equal((await clientOf("FeedbackService").reportShown({ graph, lists })).recorded, 1);

  await assert.rejects(links.getNode({ graph, node: "nobody" }), (error) => {
    assert.equal(error.code, Code.NotFound);
    assert.equal(error.metadata.get("linkrec-reason"), "NODE_NOT_FOUND");
    return true;
  });
}
