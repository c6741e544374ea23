// Prints the Khronos validator's issues for each .glb named, as JSON. `make validator` installs it.
const fs = require("node:fs");
const validator = require("../build/validator/node_modules/gltf-validator");

const reports = process.argv.slice(2).map((file) => validator.validateBytes(fs.readFileSync(file), { maxIssues: 0 }));
Promise.all(reports).then((all) => console.log(JSON.stringify(all.map((report) => report.issues))));
