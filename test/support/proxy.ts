import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A network between a process and a loopback server, which can fail. */
export class Network {
  private readonly sockets = new Set<Socket>();
  private silent = false;
  private readonly server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: this.target, host: '127.0.0.1', noDelay: true });
    this.forward(near, far);
    this.forward(far, near);
  });

  private constructor(private readonly target: number) {}

  static async to(port: number) {
    const network = new Network(port);
    await once(network.server.listen(0, '127.0.0.1'), 'listening');
    return network;
  }

  get redisUrl() {
    return `redis://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Nothing passes and nothing is closed. What was sent meanwhile arrives after `mend`. */
  silence() {
    this.silent = true;
    for (const socket of this.sockets) socket.pause();
  }

  mend() {
    this.silent = false;
    for (const socket of this.sockets) socket.resume();
  }

  stop() {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private forward(from: Socket, to: Socket) {
    this.sockets.add(from);
    from.on('data', (chunk) => to.write(chunk)).on('error', () => {});
    from.on('close', () => {
      this.sockets.delete(from);
      to.end();
    });
    if (this.silent) from.pause();
  }
}
