import { once } from 'node:events';
import { connect } from 'node:net';

/** A connection to a server on loopback, for what no HTTP client will send. */
export async function rawConnection(url: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  const connection = {
    socket,
    received: '',
    /** Sends a request's head, and as much of its body as is given. */
    send(method: string, path: string, headers = {}, body: string | Buffer = '') {
      const lines = Object.entries({ host: '127.0.0.1', ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
      socket.write(`${method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n`);
      socket.write(body);
      return connection;
    },
  };
  socket.on('data', (data) => {
    connection.received += data;
  });
  await once(socket, 'connect');
  return connection;
}
