addEventListener("message",({data:e})=>{setInterval(()=>postMessage(null),e)});
