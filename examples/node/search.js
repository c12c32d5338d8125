// A client made from the proto alone. After `npm install`:
//   node search.js 127.0.0.1:50051 "a phrase" [THRESHOLD]
// As with fuzzy-client, FUZZY_TOKEN gives a token, and FUZZY_TLS_CA an authority's PEM file.
const fs = require("node:fs");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const proto = path.join(__dirname, "../../protos/fuzzy_protos/v1/fuzzygrid.proto");
const definition = loader.loadSync(proto, { longs: Number, defaults: true });
const { FuzzyGrid } = grpc.loadPackageDefinition(definition).fuzzygrid.v1;

const [address, phrase, threshold = "0.75"] = process.argv.slice(2);
const token = process.env.FUZZY_TOKEN?.trim();
const authority = process.env.FUZZY_TLS_CA ? fs.readFileSync(process.env.FUZZY_TLS_CA) : null;
// A server has no TLS by default, but a token must not leave this machine unencrypted.
const isLocal = /^(localhost|127(\.\d+){3}|\[::1\]):\d+$/.test(address);
const credentials =
  authority || (token && !isLocal)
    ? grpc.credentials.createSsl(authority)
    : grpc.credentials.createInsecure();
const client = new FuzzyGrid(address, credentials);
const metadata = new grpc.Metadata();
if (token) metadata.set("authorization", `Bearer ${token}`);

const call = client.search({ phrase, threshold: Number(threshold) }, metadata);
call.on("data", (batch) => {
  const sources = batch.sources.flatMap((source, run) => Array(batch.counts[run]).fill(source));
  sources.forEach((source, i) => {
    const match = { source, line: batch.line[i], score: batch.score[i], text: batch.text[i] };
    console.log(JSON.stringify(match));
  });
});
call.on("error", (error) => {
  console.error(error.details);
  process.exitCode = 2;
});
