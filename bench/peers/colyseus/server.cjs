// A Colyseus server, which stores nothing and broadcasts the whole board after each move.
const { Server, Room } = require('@colyseus/core');
const { WebSocketTransport } = require('@colyseus/ws-transport');

class Fill extends Room {
  maxClients = 2;

  onCreate() {
    let version = 0, board = '.'.repeat(200);
    this.setPatchRate(null); // no 50 ms patch timer
    this.onMessage('move', (client, move) => {
      const player = this.clients.indexOf(client);
      if (move.version !== version || version % 2 !== player || board[move.cell] !== '.') throw Error('illegal move');
      board = board.slice(0, move.cell) + player + board.slice(move.cell + 1);
      version++;
      this.broadcast('update', { version, board });
    });
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false, gracefullyShutdown: false });
server.define('fill', Fill);
server.listen(+process.env.PORT, '127.0.0.1');
