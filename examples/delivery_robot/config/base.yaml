actions:
  move:
    server: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    goal:
      pose:
        header: {frame_id: map}
        pose: {position: $to.position}
tables:
  position:
    a: {x: 0, y: 0}
    b: {x: 2, y: 0}
    c: {x: 4, y: 0}
