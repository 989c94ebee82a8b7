// Prints the errors and warnings of Khronos's validator.
import { readFileSync } from 'node:fs';
import validator from 'gltf-validator';

const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(process.argv[2])));
for (const { severity, code, pointer } of issues.messages) if (severity <= 1) console.log(code, pointer);
