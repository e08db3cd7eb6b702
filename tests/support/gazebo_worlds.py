"""A world in the way that Gazebo and its building editor save one."""


def wall(name, pose, length):
    shape = f"<geometry><box><size>{length} 0.15 1.5</size></box></geometry>"
    return f"""<link name='{name}'>
        <collision name='{name}_Collision'>{shape}<pose frame=''>0 0 0.75 0 -0 0</pose></collision>
        <visual name='{name}_Visual'>{shape}<material><ambient>1 0 0 1</ambient></material></visual>
        <pose>{pose}</pose>
      </link>"""


OFFICE = f"""<?xml version="1.0" ?>
<!-- Try: gz sim -r --iterations 10 -->
<sdf version='1.7'>
  <world name='default'>
    <physics name='1ms' type='ode'><max_step_size>0.004</max_step_size></physics>
    <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
    <light type="directional" name="sun"><pose>0 0 10 0 0 0</pose></light>
    <model name='ground_plane'><static>1</static><link name='link'><collision name='c'>
      <geometry><plane><normal>0 0 1</normal><size>100 100</size></plane></geometry>
    </collision></link></model>
    <model name='office'>
      <pose>0.5 0 0 0 -0 1.5708</pose>
      {wall("Wall_1", "0 0.5 0 0 -0 3.14159", 3.00042)}
      {wall("Wall_2", "2 -1 0 0 0 -1.57", 2)}
      <static>1</static>
    </model>
    <model name='charger'><pose>3 0 0.1 0 0 0</pose><link name='link'><collision name='c'>
      <geometry><box><size>0.6 0.6 0.2</size></box></geometry>
    </collision></link></model>
  </world>
</sdf>
"""
