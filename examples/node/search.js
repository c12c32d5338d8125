// A client made from the proto alone. After `npm install`:
//   FUZZY_TOKEN=... FUZZY_TLS_CA=ca.pem node search.js HOST:PORT "a phrase" [THRESHOLD]
const fs = require("node:fs");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const proto = path.join(__dirname, "../../protos/fuzzy_protos/v1/fuzzygrid.proto");
const definition = loader.loadSync(proto, { longs: Number, defaults: true });
const { FuzzyGrid } = grpc.loadPackageDefinition(definition).fuzzygrid.v1;

const [address, phrase, threshold = "0.75"] = process.argv.slice(2);
const authority = process.env.FUZZY_TLS_CA ? fs.readFileSync(process.env.FUZZY_TLS_CA) : null;
const client = new FuzzyGrid(address, grpc.credentials.createSsl(authority));
const metadata = new grpc.Metadata();
metadata.set("authorization", `Bearer ${process.env.FUZZY_TOKEN}`);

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
